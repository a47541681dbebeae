/*
 * tasks.c
 *	  From one question to its sections in the result, and a task for each of their rows.
 */
#include "postgres_fe.h"

#include "catalogue/counts.h"
#include "catalogue/pgbench_words.h"
#include "catalogue/sql_file.h"
#include "catalogue/timing.h"
#include "experiment/agenda.h"
#include "sides/pgbench.h"
#include "sides/programs.h"
#include "support/errors.h"
#include "support/text_file.h"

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

/* A comparison of several versions has a section for each pair of sides, and all else has one. */
void
add_sections(Agenda *agenda, const Question *question, Section heading)
{
	const Words *versions = &agenda->options->tool.versions;
	int side_count = 1 + versions->count;
	bool of_versions = versions->count > 1 && !heading.control;

	for (int n = 0; n < (of_versions ? pair_count(side_count) : 1); n++)
	{
		Section *section = list_add(&agenda->result.sections, heading);
		Pair pair = of_versions ? nth_pair(side_count, n) : (Pair){0, 1};

		if (of_versions)
			section->version = versions->items[pair.candidate - 1];
		if (pair.baseline > 0)
			section->against = versions->items[pair.baseline - 1];
		else
			add_count_details(section, agenda->options, question, pair.candidate);
	}
}

static void
check_row_count(double rows)
{
	if (rows > MAX_ROWS)
		fail("these lists and worker counts make %.0f rows, and a command may have %d", rows,
			 MAX_ROWS);
}

static void
add_tasks(Agenda *agenda, Task task, const Levels *levels)
{
	task.sides = memcpy(pg_malloc(sizeof(SideList)), task.sides, sizeof(SideList));
	task.question = memcpy(pg_malloc(sizeof(Question)), task.question, sizeof(Question));
	for (int i = 0; i < levels->length; i++)
		list_add(&agenda->tasks, task)->workers = levels->values[i];
}

static void
add_level(Levels *levels, int count)
{
	if (levels->length == 0 || levels->values[levels->length - 1] != count)
		levels->values[levels->length++] = count;
}

/* A question about one worker, one socket or one cache takes no more, whatever the user says. */
static Levels
given_levels_for(const Agenda *agenda, int which)
{
	int limit = which == ALONE ? 1
		: which == ONE_SOCKET  ? agenda->cores_in_a_socket
		: which == ONE_CACHE   ? agenda->cores_in_a_cache
							   : 0;
	Levels levels = {0};

	if (limit == 0)
		return agenda->workers;
	for (int i = 0; i < agenda->workers.length; i++)
		add_level(&levels, Min(agenda->workers.values[i], limit));
	return levels;
}

/* The last of the default levels is the most that there can be. */
static Levels
levels_for(const Agenda *agenda, int which)
{
	int most = agenda->workers.values[agenda->workers.length - 1];
	int wanted[] = {1, Min(usable_cpus(agenda), most), most, Min(agenda->cores_in_a_socket, most),
					Min(agenda->cores_in_a_cache, most)};
	Levels between = levels_between(Min(usable_cpus(agenda), most));
	Levels levels = {0};

	if (which == EVERY_LEVEL || agenda->options->workers.length > 0)
		return given_levels_for(agenda, which);
	for (size_t i = 0; i < lengthof(wanted); i++)
	{
		if (which & 1 << i)
			add_level(&levels, wanted[i]);
		for (int n = 0; 1 << i == ALONE && (which & BETWEEN) && n < between.length; n++)
			add_level(&levels, between.values[n]);
	}
	return levels;
}

/* The first calibration serves the whole command, or its error would pass for a result. */
void
try_side(Agenda *agenda, Session *home, SideList *sides, int side)
{
	Session *session = begin_own_round(sides->own, home);
	Workload *workload = &sides->workloads[side];
	ResultRow tried;

	if (session == NULL)
		give_up();

	/* A dry run checks the workload and the right to run SQL, with a statement of our own. */
	if (agenda->options->dry_run && is_own_sql(sides->names[side]))
		sides->names[side] = "sql:SELECT";
	if (sides->files[side] != NULL)
		session->origin =
			sides->own->origins.items[find_word(&sides->own->files, sides->files[side])];
	if (workload->loops_per_us == 0)
		workload->loops_per_us = agenda->loops_per_us;
	tried = try_lock(session, sides->names[side], workload);
	if (workload->loops_per_us == 0)
		agenda->loops_per_us = tried.sides[0].workload->loops_per_us;
	sides->names[side] = tried.sides[0].lock;
	*workload = *tried.sides[0].workload;
	if (!end_own_round(sides->own, home))
		give_up();
}

static void
fill_in_sides(Agenda *agenda, const Question *question, SideList *sides)
{
	bool on_servers = question->type == SECTION_SERVERS;
	bool of_a_patch = agenda->options->command == COMMAND_PATCH;

	for (int side = 0; side < question->sides.count; side++)
		sides->names[side] = question->sides.items[side];
	load_files_of(agenda, sides, on_servers);
	for (int side = 0; side < sides->count; side++)
	{
		/* A patched side has the base's workload.  If it fails, that is for its trial to show. */
		if (side > 0 && of_a_patch)
			sides->workloads[side] = sides->workloads[0];
		else
			try_side(agenda, on_servers ? agenda->instances[side][0] : agenda->server, sides, side);
		if (sides->workloads[side].loops_per_us != sides->workloads[0].loops_per_us)
			fail(
				"loops_per_us must be the same in both workloads; vary hold_ns or think_ns instead");
	}
	if (of_a_patch && !on_servers)
		sides->layouts = (int) agenda->result.layouts;
}

/* Adds rows for each workload of the grid. */
static void
add_locks_or_paths(Agenda *agenda, const Question *question)
{
	Levels levels = levels_for(agenda, question->levels);
	Settings defaults = with_assignments(&(Settings){0}, question->default_fields);
	Settings given = overlay_settings(&defaults, &agenda->options->workload);
	Settings baseline = with_assignments(&given, question->fields);
	Settings changed = overlay_settings(&baseline, &agenda->options->candidate_workload);
	Settings candidate = with_assignments(&changed, question->candidate_fields);
	SideList sides = {question->sides.count};
	Task task = {
		.section = agenda->result.sections.count,
		.sides = &sides,
		.question = question,
		.warnings =
			agenda->of_workers | (question->type == SECTION_SERVERS ? agenda->of_instances : 0),
	};

	if (count_workloads(&candidate) != count_workloads(&baseline))
		fail_usage("--candidate-set must not name a field that has a list");
	check_row_count(agenda->tasks.count + count_workloads(&baseline) * levels.length);

	add_sections(agenda, question, section_for(question));
	for (int n = 0; n < (question->control ? 1 : count_workloads(&baseline)); n++)
	{
		for (int side = 0; side < sides.count; side++)
			sides.workloads[side] =
				nth_workload(side == 0 ? &baseline : &candidate, n, agenda->tight_pin);
		fill_in_sides(agenda, question, &sides);
		add_tasks(agenda, task, &levels);
	}
}

/* For the report. */
static const char *
text_of_scripts(const char *program, const Words *arguments)
{
	PgbenchScripts scripts = pgbench_scripts(arguments);
	StringInfo text = makeStringInfo();

	for_each(script, &scripts)
		appendStringInfo(text, "\n%s", text_of_script(program, script->file, script->builtin));
	return valid_utf8(text->data + strspn(text->data, "\n"));
}

static void
add_pgbench(Agenda *agenda, const Question *question)
{
	SideList sides = {agenda->server_sides, .pgbench_arguments = question->pgbench,
					  .server_options = question->server_options};
	Task task = {agenda->result.sections.count, .sides = &sides, question};
	Levels clients = pgbench_levels(agenda->options, usable_cpus(agenda));
	Section heading = section_for(question);

	sides.own = database_for_pgbench(agenda);
	if (agenda->pgbench == NULL)
	{
		agenda->pgbench = find_program(agenda->options->program, "pgbench");
		check_pgbench_tables(agenda, sides.own);
	}

	/* pgbench looks the scale up by itself only for its own scripts. */
	if (!has_builtin_script(&question->pgbench) &&
		*find_fact(&agenda->result.environment, "pgbench_scale") != '\0')
		sides.scale = find_fact(&agenda->result.environment, "pgbench_scale");
	check_pgbench_arguments(agenda->pgbench, &question->pgbench);
	for (int i = 0; i < clients.length; i++)
		for (int side = 0; side < sides.count; side++)
			check_room_for_clients(agenda->instances[side][0], clients.values[i],
								   agenda->options->idle);

	task.warnings = agenda->of_instances;
	heading.pgbench_command = without_folders(&question->pgbench);
	heading.pgbench_script = text_of_scripts(agenda->pgbench, &question->pgbench);
	if (question->server_options != NULL)
		(void) list_add(&heading.pgbench_command,
						psprintf("options='%s'", question->server_options));
	add_sections(agenda, question, heading);
	add_tasks(agenda, task, &clients);
}

void
add_question(Agenda *agenda, const Question *question)
{
	(question->type == SECTION_PGBENCH ? add_pgbench : add_locks_or_paths)(agenda, question);
}

/* Repeats the first row of pgbench between the baseline's own instances, if they make two pairs. */
void
add_pgbench_control(Agenda *agenda)
{
	const Question control = {"pgbench_control", "pgbench, control: the baseline against itself",
							  .stands_for =
								  "the first pgbench row, with the same server on both sides",
							  .type = SECTION_PGBENCH, .control = true};
	const Task *first = agenda->tasks.items;
	SideList sides;

	if (agenda->pgbench == NULL || agenda->instance_count < 4)
		return;
	while (section_of(agenda, first)->type != SECTION_PGBENCH)
		first++;
	sides = *first->sides;
	sides.count = 2;
	add_tasks(agenda, (Task){agenda->result.sections.count, .sides = &sides, &control},
			  &(Levels){1, {first->workers}});
	add_sections(agenda, &control, section_for(&control));
}
