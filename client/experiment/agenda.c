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

static void
add_section(Agenda *agenda, SectionType type, const char *title, bool control)
{
	(void) list_add(&agenda->result.sections, (Section){type, title, control});
}

static void
check_row_count(double rows)
{
	if (rows > MAX_ROWS)
		fail("these lists and worker counts make %.0f rows, and a command may have %d", rows,
			 MAX_ROWS);
}

static void
add_tasks(Agenda *agenda, const Contest *contest, const Counts *counts, Warnings warnings)
{
	const Contest *kept = memcpy(pg_malloc(sizeof(Contest)), contest, sizeof(Contest));

	for (int i = 0; i < counts->length; i++)
		(void) list_add(
			&agenda->tasks,
			(Task){agenda->result.sections.count - 1, counts->values[i], kept, warnings});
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
try_side(Agenda *agenda, Session *session, Contest *contest, int side)
{
	Workload *workload = &contest->workloads[Min(side, 1)];
	ResultRow tried;

	if (workload->loops_per_us == 0)
		workload->loops_per_us = agenda->loops_per_us;
	tried = try_lock(session, contest->locks[side], workload);
	if (workload->loops_per_us == 0)
		agenda->loops_per_us = tried.sides[0].workload->loops_per_us;
	contest->locks[side] = tried.sides[0].lock;
	*workload = *tried.sides[0].workload;
}

/* A section of locks, with rows for each workload of the grid. */
static void
add_locks(Agenda *agenda, SectionType type, const Question *question, const Words *locks)
{
	Counts counts = counts_for(agenda, question->counts);
	Settings own = {0};
	Settings candidates_own = agenda->options->candidate_workload;
	Settings baseline;
	Settings candidate;

	if (question->fields != NULL)
		add_assignments(&own, question->fields, " ");
	if (question->candidate_fields != NULL)
		add_assignments(&candidates_own, question->candidate_fields, " ");
	baseline = overlay_settings(&agenda->options->workload, &own);
	candidate = overlay_settings(&baseline, &candidates_own);
	if (count_workloads(&candidate) != count_workloads(&baseline))
		fail_usage("--candidate-set must not name a field that has a list");
	check_row_count(agenda->tasks.count + count_workloads(&baseline) * counts.length);

	add_section(agenda, type, question->title, question->control);
	for (int n = 0; n < (question->control ? 1 : count_workloads(&baseline)); n++)
	{
		Contest contest = {locks->count};

		contest.workloads[0] = nth_workload(&baseline, n, agenda->tight_pin);
		contest.workloads[1] = nth_workload(&candidate, n, agenda->tight_pin);
		for (int side = 0; side < locks->count; side++)
		{
			contest.locks[side] = locks->items[side];
			try_side(agenda, type == SECTION_SERVERS ? agenda->instances[side][0] : agenda->server,
					 &contest, side);
		}
		if (locks->count > 1 &&
			contest.workloads[0].loops_per_us != contest.workloads[1].loops_per_us)
			fail(
				"loops_per_us must be the same in both workloads; vary hold_ns or think_ns instead");
		add_tasks(agenda, &contest, &counts,
				  agenda->of_workers | (type == SECTION_SERVERS ? agenda->of_instances : 0));
	}
}

void
add_question(Agenda *agenda, SectionType type, const Question *question)
{
	add_locks(agenda, type, question,
			  &(Words){2, (const char *[]){question->baseline, question->candidate}});
}

void
add_pgbench(Agenda *agenda, const char *title, const Words *arguments, const char *server_options)
{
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
		for (int side = 0; side < 2; side++)
			check_room_for_clients(agenda->instances[side][0], clients.values[i]);
	add_section(agenda, SECTION_PGBENCH, title, false);
	add_tasks(agenda,
			  &(Contest){2, .pgbench_arguments = *arguments, .server_options = server_options},
			  &clients, agenda->of_instances);
}

static void
plan_servers(Agenda *agenda, const char *lock)
{
	const Options *options = agenda->options;
	const char *title;

	if (options->with_pgbench && (options->operands.count > 0 || options->workload.count > 0))
		fail_usage("a lock or a workload option has no effect on pgbench; its script decides");
	meet_two_servers(agenda, !options->with_pgbench);
	title =
		psprintf("%s on two servers, %d instance%s each", options->with_pgbench ? "pgbench" : lock,
				 agenda->instance_count, agenda->instance_count > 1 ? "s" : "");
	agenda->usual_duration =
		options->with_pgbench ? USUAL_PGBENCH_DURATION : USUAL_SERVERS_DURATION;
	if (options->with_pgbench)
		add_pgbench(agenda, title, &options->pgbench_arguments, NULL);
	else
		add_question(agenda, SECTION_SERVERS, &(Question){title, lock, lock});
}

static void
plan_sweep(Agenda *agenda)
{
	Words locks = {0};

	for_each(operand, &agenda->options->operands)
		add_lock_variants(&locks, *operand, MAX_SIDES);
	add_locks(agenda, SECTION_SWEEP, &(Question){"Throughput by workers"}, &locks);
}

/* Each variant of the candidate gets a section. */
static void
plan_comparison(Agenda *agenda)
{
	const Words *operands = &agenda->options->operands;
	Words candidates = {0};

	add_lock_variants(&candidates, operands->items[1], MAX_ROWS);
	for_each(candidate, &candidates)
		add_question(agenda, SECTION_COMPARE, &(Question){NULL, operands->items[0], *candidate});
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
		for (int side = 0; side < task->contest->side_count; side++)
			used |=
				task->contest->locks[side] && strncmp(task->contest->locks[side], "custom", 6) == 0;
	if (!used || *header == '\0')
		return;
	(void) list_add(&command, psprintf("CUSTOM_LOCK=%s", header));
	for_each(word, &agenda->result.command)
		(void) list_add(&command,
						command.count == 1 && strcmp(*word, "spinbench") == 0 ? "tools/bench"
																			  : *word);
	agenda->result.command = command;
}

Agenda
make_agenda(const Options *options)
{
	Agenda agenda = {options, new_result(options), .usual_duration = USUAL_COMPARE_DURATION};
	const char *first = options->operands.count > 0 ? options->operands.items[0] : "s_lock";

	if (options->command & (COMMAND_RUN | COMMAND_SWEEP))
		agenda.usual_duration = USUAL_RATE_DURATION;
	if (!(options->command & (COMMAND_SERVERS | COMMAND_PATCH)))
		meet_one_server(&agenda);

	if (options->command == COMMAND_RUN)
		add_locks(&agenda, SECTION_RUN, &(Question){"Single runs", .counts = ALL_CPUS},
				  &(Words){1, &first});
	else if (options->command == COMMAND_SWEEP)
		plan_sweep(&agenda);
	else if (options->command == COMMAND_COMPARE)
		plan_comparison(&agenda);
	else if (options->command == COMMAND_SURVEY)
		plan_survey(&agenda);
	else if (options->command == COMMAND_SERVERS)
		plan_servers(&agenda, first);
	else
		plan_patch(&agenda);
	name_custom_lock(&agenda);
	return agenda;
}
