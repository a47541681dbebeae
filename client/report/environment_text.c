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
	{"  Server:  ", "server_version", "server_hash", "assertions", "pgbench_scale",
	 "server_settings", "settings", NULL},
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
	if (environments->count == 0)
		return;
	appendStringInfoString(out, "\nEnvironment\n");
	for (size_t i = 0; i < lengthof(groups); i++)
		put_shared_facts(out, environments, groups[i]);
}

void
put_differences(StringInfo out, const Environments *environments)
{
	const char *heading = "\nDifferences\n";

	for (size_t i = 0; i < lengthof(groups); i++)
	{
		for (const char *const *fact = groups[i] + 1; *fact; fact++)
		{
			/* The clock's step is measured, and differs by chance. */
			if (all_agree(environments, *fact) || strcmp(*fact, "clock_step_ns") == 0)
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

/* What a reader of a mail needs in order to place the figures. */
const char *
machine_phrase(const Result *result)
{
	static const char *const parts[][2] = {{"cpu_model", ""},
										   {"usable_cpus", "CPU"},
										   {"sockets", "socket"},
										   {"hypervisor", ""},
										   {"kernel", ""}};
	const Facts *facts = &result->environment;
	const char *version = find_fact(facts, "server_version");
	StringInfo line = makeStringInfo();

	for (size_t i = 0; i < lengthof(parts); i++)
	{
		const char *value = find_fact(facts, parts[i][0]);
		const char *unit = parts[i][1];
		bool one = strcmp(value, "1") == 0;

		if (*value != '\0' && strcmp(value, "none") != 0 && !(one && strcmp(unit, "socket") == 0))
			appendStringInfo(line, "%s%s%s%s%s", line->len > 0 ? ", " : "", value, *unit ? " " : "",
							 unit, *unit && !one ? "s" : "");
	}
	if (*version != '\0' && result->patch.count == 0)
		appendStringInfo(line, "%sPostgreSQL %.*s", line->len > 0 ? ", " : "",
						 (int) strcspn(version, " "), version);
	return line->data;
}

/* A tool's clusters have a dozen routine settings.  Of those, a reader needs only fsync. */
static const char *
without_routine_settings(const char *settings, const Words *command)
{
	const char *typed = joined(command, " ");
	Words kept = {0};
	bool keeps = false;

	if (strstr(typed, "tools/") == NULL)
		return settings;
	for (char *each = strtok(pg_strdup(settings), " "); each != NULL; each = strtok(NULL, " "))
	{
		size_t name_length = strcspn(each, "=");

		if (each[name_length] == '=')
			keeps = strcmp(each, "fsync=off,") == 0 || strcmp(each, "fsync=off") == 0 ||
				strstr(typed, pnstrdup(each, name_length + 1)) != NULL;
		if (keeps)
			(void) list_add(&kept, each);
	}
	return kept.count > 0
		? psprintf("%s and the routine ones of the tools' clusters", joined(&kept, " "))
		: "";
}

/* Those that are not PostgreSQL's defaults. */
void
put_settings(StringInfo out, const char *lead, const Result *result, bool full)
{
	const char *settings = find_fact(&result->environment, "server_settings");

	if (!full)
		settings = without_routine_settings(settings, &result->command);
	if (result->idle_connections > 0)
		settings = psprintf("%.0f idle connections%s%s", result->idle_connections,
							*settings ? "; " : "", settings);
	if (*settings != '\0')
		put_wrapped(out, lead, settings);
}

/* "Patch 2" goes with "Patch", and before "Patch 10". */
static int
by_usual_place(const void *left, const void *right)
{
	static const char *const beginnings[] = {"Base",		"Patch",  "Changes", "Left out",
											 "New setting", "Set on", "Method",	 "Built with",
											 "core",		"cache",  "socket",	 "remote"};
	const char *names[] = {((const Fact *) left)->name, ((const Fact *) right)->name};
	size_t places[2] = {0};

	for (int i = 0; i < 2; i++)
		while (places[i] < lengthof(beginnings) &&
			   strncmp(names[i], beginnings[places[i]], strlen(beginnings[places[i]])) != 0)
			places[i]++;
	if (places[0] != places[1])
		return (int) places[0] - (int) places[1];
	if (places[0] < lengthof(beginnings) && strlen(names[0]) != strlen(names[1]))
		return strlen(names[0]) < strlen(names[1]) ? -1 : 1;
	return strcmp(names[0], names[1]);
}

/* JSON's objects have no order, and a script that saves a file again may sort their keys. */
Facts
in_usual_order(const Facts *facts)
{
	Facts sorted = {0};

	for_each(fact, facts)
		(void) list_add(&sorted, *fact);
	list_sort(&sorted, by_usual_place);
	return sorted;
}
