/*
 * agenda.c
 *	  From a command's options to the rows that it is to measure.
 */
#include "postgres_fe.h"

#include <math.h>
#include <time.h>

#include "experiment/agenda.h"
#include "sides/pgbench.h"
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

/* A comparison of several versions has a section for each pair of sides, and all else has one. */
void
add_sections(Agenda *agenda, Section heading, int side_count, const PlannedQuestion *planned)
{
	const Words *versions = &agenda->options->plan.versions;
	bool of_versions = versions->count > 1 && !heading.control;

	for (int n = 0; n < (of_versions ? pair_count(side_count) : 1); n++)
	{
		Section *section = list_add(&agenda->result.sections, heading);
		Pair pair = of_versions ? nth_pair(side_count, n) : (Pair){0, 1};

		if (of_versions)
			section->version = versions->items[pair.candidate - 1];
		if (pair.baseline > 0)
			section->against = versions->items[pair.baseline - 1];
		else if (planned != NULL && pair.candidate < planned->counted.count)
			section->count_changes = planned->counted.items[pair.candidate].changes;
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
add_tasks(Agenda *agenda, Task task, const Counts *counts)
{
	task.sides = memcpy(pg_malloc(sizeof(SideList)), task.sides, sizeof(SideList));
	for (int i = 0; i < counts->length; i++)
		list_add(&agenda->tasks, task)->workers = counts->values[i];
}

static void
add_count(Counts *counts, int count)
{
	if (counts->length == 0 || counts->values[counts->length - 1] != count)
		counts->values[counts->length++] = count;
}

/* A question about one worker, one socket or one cache takes no more, whatever the user says. */
static Counts
given_counts_for(const Agenda *agenda, int which)
{
	int limit = which == ALONE ? 1
		: which == ONE_SOCKET  ? agenda->cores_in_a_socket
		: which == ONE_CACHE   ? agenda->cores_in_a_cache
							   : 0;
	Counts counts = {0};

	if (limit == 0)
		return agenda->workers;
	for (int i = 0; i < agenda->workers.length; i++)
		add_count(&counts, Min(agenda->workers.values[i], limit));
	return counts;
}

/* The last of the default counts is the most that there can be. */
static Counts
counts_for(const Agenda *agenda, int which)
{
	int most = agenda->workers.values[agenda->workers.length - 1];
	int wanted[] = {1, Min(usable_cpus(agenda), most), most, Min(agenda->cores_in_a_socket, most),
					Min(agenda->cores_in_a_cache, most)};
	Counts counts = {0};

	if (which == EVERY_COUNT || agenda->options->workers.length > 0)
		return given_counts_for(agenda, which);
	for (size_t i = 0; i < lengthof(wanted); i++)
		if (which & 1 << i)
			add_count(&counts, wanted[i]);
	return counts;
}

/* The first calibration serves the whole command, or its error would pass for a result. */
static void
try_side(Agenda *agenda, Session *session, SideList *sides, int side)
{
	Workload *workload = &sides->workloads[side];
	ResultRow tried;

	if (workload->loops_per_us == 0)
		workload->loops_per_us = agenda->loops_per_us;
	tried = try_lock(session, sides->names[side], workload);
	if (workload->loops_per_us == 0)
		agenda->loops_per_us = tried.sides[0].workload->loops_per_us;
	sides->names[side] = tried.sides[0].lock;
	*workload = *tried.sides[0].workload;
}

static Settings
with_assignments(const Settings *base, const char *assignments)
{
	Settings changes = {0};

	if (assignments != NULL)
		add_assignments(&changes, assignments, " ");
	return overlay_settings(base, &changes);
}

static void
fill_in_sides(Agenda *agenda, const Question *question, SideList *sides)
{
	bool on_servers = question->heading.type == SECTION_SERVERS;

	for (int side = 0; side < sides->count; side++)
	{
		sides->names[side] = question->names.items[side];

		/* A patched side has the base's workload.  If it fails, that is for its trial to show. */
		if (side > 0 && question->planned != NULL)
			sides->workloads[side] = sides->workloads[0];
		else
			try_side(agenda, on_servers ? agenda->instances[side][0] : agenda->server, sides, side);
		if (sides->workloads[side].loops_per_us != sides->workloads[0].loops_per_us)
			fail(
				"loops_per_us must be the same in both workloads; vary hold_ns or think_ns instead");
	}
	if (!on_servers)
		sides->layouts = (int) agenda->options->plan.layouts;
}

/* Adds rows for each workload of the grid. */
void
add_question(Agenda *agenda, const Question *question)
{
	Counts counts = counts_for(agenda, question->counts);
	Settings defaults = with_assignments(&(Settings){0}, question->default_fields);
	Settings given = overlay_settings(&defaults, &agenda->options->workload);
	Settings baseline = with_assignments(&given, question->fields);
	Settings changed = overlay_settings(&baseline, &agenda->options->candidate_workload);
	Settings candidate = with_assignments(&changed, question->candidate_fields);
	SideList sides = {question->names.count};
	Task task = {
		.section = agenda->result.sections.count,
		.sides = &sides,
		.planned = question->planned,
		.warnings = agenda->of_workers |
			(question->heading.type == SECTION_SERVERS ? agenda->of_instances : 0),
	};

	if (count_workloads(&candidate) != count_workloads(&baseline))
		fail_usage("--candidate-set must not name a field that has a list");
	check_row_count(agenda->tasks.count + count_workloads(&baseline) * counts.length);

	add_sections(agenda, question->heading, sides.count, question->planned);
	for (int n = 0; n < (question->heading.control ? 1 : count_workloads(&baseline)); n++)
	{
		for (int side = 0; side < sides.count; side++)
			sides.workloads[side] =
				nth_workload(side == 0 ? &baseline : &candidate, n, agenda->tight_pin);
		fill_in_sides(agenda, question, &sides);
		add_tasks(agenda, task, &counts);
	}
}

void
add_pgbench(Agenda *agenda, Section heading, const Words *arguments, const char *server_options)
{
	SideList sides = {agenda->server_sides, .pgbench_arguments = *arguments,
					  .server_options = server_options};
	Task task = {agenda->result.sections.count, .sides = &sides};
	Counts clients = agenda->options->clients;

	if (clients.length == 0)
		clients = (Counts){2, {usable_cpus(agenda), 4 * usable_cpus(agenda)}};
	if (agenda->pgbench == NULL)
	{
		agenda->pgbench = find_pgbench(agenda->options->program);
		check_pgbench_tables(agenda);
	}
	check_pgbench_arguments(agenda->pgbench, arguments);
	for (int i = 0; i < clients.length; i++)
		for (int side = 0; side < sides.count; side++)
			check_room_for_clients(agenda->instances[side][0], clients.values[i]);

	task.warnings = agenda->of_instances;
	heading.type = SECTION_PGBENCH;
	heading.pgbench_command = without_folders(arguments);
	heading.pgbench_script = pgbench_script(agenda->pgbench, arguments);
	if (server_options != NULL)
		(void) list_add(&heading.pgbench_command, psprintf("options='%s'", server_options));
	add_sections(agenda, heading, sides.count, NULL);
	add_tasks(agenda, task, &clients);
}

/* Repeats the first row of pgbench between the baseline's own instances, if they make two pairs. */
void
add_pgbench_control(Agenda *agenda)
{
	const Task *first = agenda->tasks.items;
	SideList sides;

	if (agenda->pgbench == NULL || agenda->instance_count < 4)
		return;
	while (section_of(agenda, first)->type != SECTION_PGBENCH)
		first++;
	sides = *first->sides;
	sides.count = 2;
	add_tasks(agenda, (Task){agenda->result.sections.count, .sides = &sides},
			  &(Counts){1, {first->workers}});
	add_sections(agenda,
				 (Section){SECTION_PGBENCH, "pgbench, control: the baseline against itself", true,
						   "pgbench_control",
						   "the first pgbench row, with the same server on both sides"},
				 2, NULL);
}

static void
plan_servers(Agenda *agenda, const char *lock)
{
	const Options *options = agenda->options;
	Section heading = {SECTION_SERVERS};

	if (options->with_pgbench && (options->operands.count > 0 || options->workload.count > 0))
		fail_usage("a lock or a workload option has no effect on pgbench; its script decides");
	meet_two_servers(agenda, !options->with_pgbench);
	heading.title =
		psprintf("%s on two servers, %d instance%s each", options->with_pgbench ? "pgbench" : lock,
				 agenda->instance_count, agenda->instance_count > 1 ? "s" : "");
	agenda->usual_duration =
		options->with_pgbench ? USUAL_PGBENCH_DURATION : USUAL_SERVERS_DURATION;
	if (options->with_pgbench)
		add_pgbench(agenda, heading, &options->pgbench_arguments, NULL);
	else
		add_question(agenda, &(Question){heading, {2, (const char *[]){lock, lock}}});
	add_pgbench_control(agenda);
}

static void
plan_sweep(Agenda *agenda)
{
	Words locks = {0};

	for_each(operand, &agenda->options->operands)
		add_lock_variants(&locks, *operand, MAX_SIDES);
	add_question(agenda, &(Question){{SECTION_SWEEP, "Throughput by workers"}, locks});
}

/* Each variant of the candidate gets a section. */
static void
plan_comparison(Agenda *agenda)
{
	const Words *operands = &agenda->options->operands;
	Words candidates = {0};

	add_lock_variants(&candidates, operands->items[1], MAX_ROWS);
	for_each(candidate, &candidates)
		add_question(
			agenda,
			&(Question){{SECTION_COMPARE}, {2, (const char *[]){operands->items[0], *candidate}}});
}

static Result
new_result(const Options *options)
{
	time_t now = time(NULL);
	char started[32];

	strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
	return (Result){
		.format = FORMAT_NAME,
		.format_version = FORMAT_VERSION,
		.spinbench_version = SPINBENCH_VERSION,
		.label = options->label,
		.started = pg_strdup(started),
		.period_seconds = NAN,
		.command = options->repeat,
		.margin_pct = options->margin_pct,
		.confidence = options->confidence,
		.patch = options->plan.about,
		.changed_functions = options->plan.changed_functions,
		.layouts = options->plan.layouts > 0 ? options->plan.layouts : NAN,
		.layout_seed = options->plan.layouts > 0 ? options->plan.layout_seed : NAN,
	};
}

/* A custom lock exists only in a build that was given its header. */
static void
name_custom_lock(Agenda *agenda)
{
	const char *header = find_fact(&agenda->result.environment, "custom_lock");
	bool used = false;
	Words command = {0};

	for_each(task, &agenda->tasks)
		for (int side = 0; side < task->sides->count; side++)
			used |= task->sides->names[side] && strncmp(task->sides->names[side], "custom", 6) == 0;
	if (!used || *header == '\0')
		return;
	(void) list_add(&command, psprintf("CUSTOM_LOCK=%s", header));
	for_each(word, &agenda->result.command)
		(void) list_add(&command,
						command.count == 1 && strcmp(*word, "spinbench") == 0 ? "tools/bench"
																			  : *word);
	agenda->result.command = command;
}

void
make_agenda(Agenda *agenda, const Options *options)
{
	const char *first = options->operands.count > 0 ? options->operands.items[0] : "s_lock";

	*agenda = (Agenda){options, new_result(options), .usual_duration = USUAL_COMPARE_DURATION};
	if (options->command & (COMMAND_RUN | COMMAND_SWEEP | COMMAND_PATHS))
		agenda->usual_duration = USUAL_RATE_DURATION;
	if (!(options->command & (COMMAND_SERVERS | COMMAND_PATCH)))
		meet_one_server(agenda);

	if (options->command == COMMAND_RUN)
		add_question(agenda,
					 &(Question){{SECTION_RUN, "Single runs"}, {1, &first}, .counts = ALL_CPUS});
	else if (options->command == COMMAND_SWEEP)
		plan_sweep(agenda);
	else if (options->command == COMMAND_COMPARE)
		plan_comparison(agenda);
	else if (options->command == COMMAND_SURVEY)
		plan_survey(agenda);
	else if (options->command == COMMAND_PATHS)
		plan_paths(agenda);
	else if (options->command == COMMAND_SERVERS)
		plan_servers(agenda, first);
	else
		plan_patch(agenda);
	name_custom_lock(agenda);
}
