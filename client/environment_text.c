/*
 * environment_text.c
 *	  One or more environments as text: what they share, then how they differ.
 */
#include "postgres_fe.h"

#include "layout.h"
#include "phrases.h"
#include "reports.h"

/* A group's first fact stands bare, and the others with their names. */
static const char *const groups[][12] = {
	{"  CPU:     ", "cpu_model", "architecture", "usable_cpus", "cores", "threads_per_core",
	 "numa_nodes", "hypervisor", "governor", "cpu_quota", NULL},
	{"  Kernel:  ", "kernel", "preemption", "clock_source", "clock_step_ns", NULL},
	{"  Server:  ", "server_version", "server_hash", "assertions", "settings", NULL},
	{"  Headers: ", "header_version", "s_lock_h_hash", "slock_t_bytes", "tas_spin", NULL},
	{"  Build:   ", "compiler", "atomics", "compiler_flags", "custom_lock_hash", NULL},
	{"  Pages:   ", "", "huge_pages", "shared_page_size", "lock_page_size", "huge_pages_reserved",
	 "huge_page_kb", "shmem_thp", NULL},
};

void
add_environment(Json *environments, const char *name, const Json *environment)
{
	if (json_is(environment, JSON_OBJECT))
		json_add(environments, name, json_new(JSON_OBJECT, NULL))->first = environment->first;
}

static bool
all_agree(const Json *environments, const char *fact)
{
	for (const Json *each = json_first(environments); each; each = each->next)
		if (strcmp(json_text(each, fact), json_text(json_first(environments), fact)) != 0)
			return false;
	return true;
}

static void
put_shared_facts(StringInfo out, const Json *environments, const char *const *group)
{
	StringInfoData line;

	initStringInfo(&line);
	for (const char *const *fact = group + 1; *fact; fact++)
	{
		const char *value = json_text(json_first(environments), *fact);
		bool bare = fact == group + 1;

		if (*value != '\0' && all_agree(environments, *fact))
			appendStringInfo(&line, "%s%s%s%s", line.len > 0 ? ", " : "", bare ? "" : *fact,
							 bare ? "" : "=", value);
	}
	if (line.len > 0)
		put_wrapped(out, group[0], line.data);
}

void
put_environments(StringInfo out, const Json *environments)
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
			for (const Json *each = json_first(environments); each; each = each->next)
				put_wrapped(out, psprintf("    %s: ", each->key), fact_or_unknown(each, *fact));
		}
	}
	if (*heading != '\0' && json_count(environments) > 1)
		appendStringInfo(out, "%s  none in these facts\n", heading);
}
