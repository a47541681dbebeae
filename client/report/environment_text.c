/*
 * environment_text.c
 *	  One or more environments as text: what they share, then how they differ.
 */
#include "postgres_fe.h"

#include "report/layout.h"
#include "report/text_parts.h"

/* A group's first fact stands bare, and the others with their names. */
static const char *const groups[][14] = {
	{"  CPU:     ", "cpu_model", "architecture", "usable_cpus", "cores", "threads_per_core",
	 "caches", "sockets", "numa_nodes", "hypervisor", "governor", "cpu_quota", NULL},
	{"  Kernel:  ", "kernel", "preemption", "clock_source", "clock_step_ns", NULL},
	{"  Server:  ", "server_version", "server_hash", "assertions", "pgbench_scale", "settings",
	 NULL},
	{"  Headers: ", "header_version", "s_lock_h_hash", "spin_h_hash", "slock_t_bytes", "tas_spin",
	 NULL},
	{"  Build:   ", "compiler", "atomics", "compiler_flags", NULL},
	{"  Custom:  ", "custom_lock", "custom_lock_hash", NULL},
	{"  Pages:   ", "", "huge_pages", "shared_page_size", "lock_page_size", "huge_pages_reserved",
	 "huge_page_kb", "shmem_thp", NULL},
};

void
add_environment(Environments *environments, const char *name, const Facts *facts)
{
	if (facts->count > 0)
		(void) list_add(environments, (NamedEnvironment){name, facts});
}

static bool
all_agree(const Environments *environments, const char *fact)
{
	for_each(each, environments)
		if (strcmp(find_fact(each->facts, fact), find_fact(environments->items[0].facts, fact)) !=
			0)
			return false;
	return true;
}

static void
put_shared_facts(StringInfo out, const Environments *environments, const char *const *group)
{
	StringInfoData line;

	initStringInfo(&line);
	for (const char *const *fact = group + 1; *fact; fact++)
	{
		const char *value = find_fact(environments->items[0].facts, *fact);
		bool bare = fact == group + 1;

		if (*value != '\0' && all_agree(environments, *fact))
			appendStringInfo(&line, "%s%s%s%s", line.len > 0 ? ", " : "", bare ? "" : *fact,
							 bare ? "" : "=", value);
	}
	if (line.len > 0)
		put_wrapped(out, group[0], line.data);
}

void
put_environments(StringInfo out, const Environments *environments)
{
	const char *heading = "\nDifferences\n";

	appendStringInfoString(out, "\nEnvironment\n");
	for (size_t i = 0; i < lengthof(groups); i++)
		put_shared_facts(out, environments, groups[i]);

	for (size_t i = 0; i < lengthof(groups); i++)
	{
		for (const char *const *fact = groups[i] + 1; *fact; fact++)
		{
			if (all_agree(environments, *fact))
				continue;
			appendStringInfo(out, "%s  %s\n", heading, *fact);
			heading = "";
			for_each(each, environments)
				put_wrapped(out, psprintf("    %s: ", each->name),
							fact_or_unknown(each->facts, *fact));
		}
	}
	if (*heading != '\0' && environments->count > 1)
		appendStringInfo(out, "%s  none in these facts\n", heading);
}
