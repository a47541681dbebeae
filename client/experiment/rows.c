/*
 * rows.c
 *	  From a planned row to its sections in the result, and a running row for each worker count.
 */
#include "postgres_fe.h"

#include "experiment/agenda.h"
#include "plan/pgbench_words.h"
#include "sides/pgbench.h"
#include "sides/programs.h"
#include "support/errors.h"

static int
usable_cpus(const Agenda *agenda)
{
	return (int) Max(strtol(find_fact(&agenda->result.environment, "usable_cpus"), NULL, 10), 1);
}

int
pair_count(int side_count)
{
	return side_count * (side_count - 1) / 2;
}

Pair
nth_pair(int side_count, int n)
{
	int baseline = 0;

	while (n >= side_count - 1 - baseline)
		n -= side_count - 1 - baseline++;
	return (Pair){baseline, baseline + 1 + n};
}

static void
check_row_count(double rows)
{
	if (rows > MAX_ROWS)
		fail("these lists and worker counts make %.0f rows, and a command may have %d", rows,
			 MAX_ROWS);
}

#define copy_of(thing) memcpy(pg_malloc(sizeof(*(thing))), thing, sizeof(*(thing)))

/* Returns what all its running rows have in common. */
static RunningRow
add_sections(Agenda *agenda, const PlannedRow *planned, Warnings warnings)
{
	RunningRow row = {copy_of(planned), agenda->result.sections.count, .warnings = warnings};

	for_each(section, &planned->sections)
		list_add(&agenda->result.sections, *section)->rows = (ResultRows){0};
	for_each(side, &planned->sides)
		row.warnings |= side->step_warns ? WARNING_BIT(WARN_step_warns) : 0;
	return row;
}

static void
add_running_rows(Agenda *agenda, RunningRow row, const SideList *sides, const Levels *levels)
{
	row.sides = copy_of(sides);
	for (int i = 0; i < levels->length; i++)
		list_add(&agenda->rows, row)->workers = levels->values[i];
}

static void
add_level(Levels *levels, int count)
{
	if (levels->length == 0 || levels->values[levels->length - 1] != count)
		levels->values[levels->length++] = count;
}

/* A row about one worker, one socket or one cache takes no more, whatever the user says. */
static Levels
given_levels_for(const Agenda *agenda, const char *which)
{
	int limit = same_text(which, "alone") ? 1
		: same_text(which, "one_socket")  ? agenda->cores_in_a_socket
		: same_text(which, "one_cache")	  ? agenda->cores_in_a_cache
										  : 0;
	Levels levels = {0};

	if (limit == 0)
		return agenda->workers;
	for (int i = 0; i < agenda->workers.length; i++)
		add_level(&levels, Min(agenda->workers.values[i], limit));
	return levels;
}

/* A path stops scaling somewhere between one worker and all CPUs, and a patch may only move that point. */
Levels
levels_between(int cpus)
{
	Levels levels = {0};

	for (int part = 16; part > 1; part /= 4)
		if (cpus / part >= 4)
			levels.values[levels.length++] = cpus / part;
	return levels;
}

/* The last of the default levels is the most that there can be. */
static Levels
levels_for(const Agenda *agenda, const char *which)
{
	static const char *const names[] = {"alone", "all_cpus", "crowded", "one_socket", "one_cache"};
	int most = agenda->workers.values[agenda->workers.length - 1];
	int counts[] = {1, usable_cpus(agenda), most, agenda->cores_in_a_socket,
					agenda->cores_in_a_cache};
	Levels between = levels_between(Min(usable_cpus(agenda), most));
	Levels levels = {0};

	if (which == NULL || agenda->options->workers.length > 0)
		return given_levels_for(agenda, which);
	for (size_t i = 0; i < lengthof(names); i++)
	{
		if (lists_word(which, names[i]))
			add_level(&levels, Min(counts[i], most));
		for (int n = 0; i == 0 && lists_word(which, "between") && n < between.length; n++)
			add_level(&levels, between.values[n]);
	}
	return levels;
}

/* The first calibration serves the whole command, or its error would pass for a result. */
static void
try_side(Agenda *agenda, const PlannedSide *planned, const char **name, Workload *workload)
{
	Session *session = session_to_run_in(agenda, planned, 0);
	ResultRow tried;

	if (session == NULL)
		give_up();

	/* A dry run checks the workload and the right to run SQL, with a statement of our own. */
	if (agenda->options->dry_run && pg_strncasecmp(*name + strspn(*name, " "), "sql:", 4) == 0)
		*name = "sql:SELECT";
	if (workload->loops_per_us == 0)
		workload->loops_per_us = agenda->loops_per_us;
	tried = try_lock(session, *name, workload);
	if (workload->loops_per_us == 0)
		agenda->loops_per_us = tried.sides[0].workload->loops_per_us;
	*name = tried.sides[0].lock;
	*workload = *tried.sides[0].workload;
}

static void
try_sides(Agenda *agenda, const PlannedRow *planned, SideList *sides)
{
	bool of_a_patch = agenda->options->command == COMMAND_PLAN;

	for (int side = 0; side < sides->count; side++)
	{
		sides->names[side] = planned->sides.items[side].runs;

		/* A patched side has the base's workload.  If it fails, that is for its first round to show. */
		if (side > 0 && of_a_patch)
			sides->workloads[side] = sides->workloads[0];
		else
			try_side(agenda, &planned->sides.items[side], &sides->names[side],
					 &sides->workloads[side]);
		if (sides->workloads[side].loops_per_us != sides->workloads[0].loops_per_us)
			fail(
				"loops_per_us must be the same in both workloads; vary hold_ns or think_ns instead");
	}
	if (of_a_patch && !has_own_servers(planned))
		sides->layouts = (int) agenda->result.layouts;
}

/* Adds running rows for each workload of the grid. */
static void
add_locks_or_paths(Agenda *agenda, const PlannedRow *planned, Warnings warnings)
{
	Levels levels = levels_for(agenda, planned->levels);
	Settings defaults = with_assignments(&(Settings){0}, planned->default_fields);
	Settings given = overlay_settings(&defaults, &agenda->options->workload);
	Settings baseline = with_assignments(&given, planned->fields);
	Settings changed = overlay_settings(&baseline, &agenda->options->candidate_workload);
	Settings candidate = with_assignments(&changed, planned->candidate_fields);
	SideList sides = {planned->sides.count};
	RunningRow row = add_sections(agenda, planned, warnings | agenda->of_workers);

	if (count_workloads(&candidate) != count_workloads(&baseline))
		fail_usage("--candidate-set must not name a field that has a list");
	check_row_count(agenda->rows.count + count_workloads(&baseline) * levels.length);
	for (int n = 0; n < (section_of(agenda, &row)->control ? 1 : count_workloads(&baseline)); n++)
	{
		for (int side = 0; side < sides.count; side++)
			sides.workloads[side] =
				nth_workload(side == 0 ? &baseline : &candidate, n, agenda->tight_pin);
		try_sides(agenda, planned, &sides);
		add_running_rows(agenda, row, &sides, &levels);
	}
}

static void
describe_pgbench(Section *section, const char *program, const PlannedRow *planned)
{
	PgbenchWords words = read_pgbench_words(&planned->pgbench);
	StringInfo text = makeStringInfo();

	for_each(script, &words.scripts)
		appendStringInfo(text, "\n%s", text_of_script(program, script->file, script->builtin));
	section->pgbench_script = valid_utf8(text->data + strspn(text->data, "\n"));
	section->pgbench_command = words.without_folders;
	if (planned->server_options != NULL)
		(void) list_add(&section->pgbench_command,
						psprintf("options='%s'", planned->server_options));
}

static void
add_pgbench(Agenda *agenda, const PlannedRow *planned, Warnings warnings)
{
	const Options *options = agenda->options;
	SideList sides = {planned->sides.count, .pgbench_arguments = planned->pgbench,
					  .server_options = planned->server_options};
	RunningRow row = add_sections(agenda, planned, warnings);
	int cpus = usable_cpus(agenda);
	Levels clients = options->clients.length > 0 ? options->clients : (Levels){2, {cpus, 4 * cpus}};

	if (agenda->pgbench == NULL)
		agenda->pgbench = find_program(options->program, "pgbench");

	/* pgbench looks the scale up by itself only for its own scripts. */
	if (!read_pgbench_words(&planned->pgbench).has_builtin_script)
		sides.scale = pgbench_scale(session_of(agenda, planned->sides.items, 0));
	check_pgbench_arguments(agenda->pgbench, &planned->pgbench);
	for (int i = 0; i < clients.length; i++)
		for_each(side, &planned->sides)
			check_room_for_clients(session_of(agenda, side, 0), clients.values[i], options->idle);
	for (int n = 0; n < planned->sections.count; n++)
		describe_pgbench(section_of(agenda, &row) + n, agenda->pgbench, planned);
	add_running_rows(agenda, row, &sides, &clients);
}

void
add_row(Agenda *agenda, const PlannedRow *planned)
{
	Warnings warnings = meet_servers(agenda, planned);

	if (planned->sections.items[0].type == SECTION_PGBENCH)
		add_pgbench(agenda, planned, warnings);
	else
		add_locks_or_paths(agenda, planned, warnings);
}

/* Repeats the first row of pgbench between the baseline's own instances, if they make two pairs. */
void
add_pgbench_control(Agenda *agenda)
{
	const Section heading = {SECTION_PGBENCH, "pgbench, control: the baseline against itself", true,
							 "pgbench_control",
							 "the first pgbench row, with the same server on both sides"};
	const RunningRow *first = agenda->rows.items;
	PlannedSide baseline;
	PlannedRow control;
	SideList sides;

	if (agenda->pgbench == NULL)
		return;
	while (section_of(agenda, first)->type != SECTION_PGBENCH)
		first++;
	baseline = first->planned->sides.items[0];
	control = row_with_sides(heading, 2, (PlannedSide[]){baseline, baseline});
	sides = *first->sides;
	sides.count = 2;
	if (baseline.servers.count >= 4)
		add_running_rows(agenda, add_sections(agenda, &control, 0), &sides,
						 &(Levels){1, {first->workers}});
}
