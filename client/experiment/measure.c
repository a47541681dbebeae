/*
 * measure.c
 *	  Carries an agenda out: sets the planner's rules, and runs its rounds on the
 *	  right kind of side.
 */
#include "postgres_fe.h"

#include "cli/progress_bar.h"
#include "experiment/agenda.h"
#include "platform/clock.h"
#include "sides/profile.h"
#include "support/errors.h"
#include "support/signals.h"

/* For --precision with no --time-budget. */
#define USUAL_PRECISION_LIMIT_NS (600 * NANOS_PER_SEC)

/* Where the trial is reported, it gets this part of a row's time. */
#define REPORTED_TRIAL_SHARE 10

#define PGBENCH_START_UP_NS(clients) (700 * NANOS_PER_MS + 8 * NANOS_PER_MS * (clients))
#define SHORTEST_PGBENCH_TRIAL_NS NANOS_PER_SEC
#define SHORTEST_PGBENCH_ROUND_NS (100 * NANOS_PER_MS)

/* Each side runs this long for a profile, and the pass takes about so long in all. */
#define PROFILE_NS (3 * NANOS_PER_SEC)
#define PROFILE_PASS_NS (10 * NANOS_PER_SEC)

/* Upper bounds for the files: of a row without its lists, a number, and all the rest. */
#define ROW_BYTES 4096
#define NUMBER_BYTES 32
#define OTHER_BYTES 65536

typedef struct Stage
{
	Agenda *agenda;
	const Experiment *experiment;
} Stage;

static const Section *
section_of(const Agenda *agenda, const Task *task)
{
	return &agenda->result.sections.items[task->section];
}

/*
 * A control pairs the baseline's instances off.  If one served on both sides,
 * whatever sets it apart would cancel out, and the control could not show it.
 */
static int
instance_pairs(const Agenda *agenda, const Section *section)
{
	if (section->type < SECTION_SERVERS)
		return 1;
	return section->control ? agenda->instance_count / 2 : agenda->instance_count;
}

static void
sessions_for_round(const Agenda *agenda, const Task *task, int pair, Session *sessions[2])
{
	for (int side = 0; side < 2; side++)
		sessions[side] = section_of(agenda, task)->control ? agenda->instances[0][2 * pair + side]
														   : agenda->instances[side][pair];
}

static int64
now(void *stage)
{
	return clock_ns();
}

static bool
pause_between_rounds(void *stage, int64 nanoseconds)
{
	return pause_for(nanoseconds, ((Stage *) stage)->experiment);
}

static bool
run_round(void *stage, const RoundPlan *plan, Measurement *by_side)
{
	Agenda *agenda = ((Stage *) stage)->agenda;
	Task *task = plan->row->subject;
	const Contest *contest = task->contest;
	SectionType type = section_of(agenda, task)->type;
	Session *sessions[2];

	show_progress(((Stage *) stage)->experiment);
	if (type == SECTION_RUN)
	{
		/* The row itself is the result, so the planner only has to count the round. */
		by_side->tally = (Tally){.operations = 1, .elapsed_ns = plan->slices[0].measure_ns};
		return run_lock_once(agenda->server, contest->locks[0], &contest->workloads[0],
							 task->workers, plan->slices[0].measure_ns, &task->run);
	}
	if (type < SECTION_SERVERS)
		return run_lock_round(agenda->server, contest, plan, by_side);
	sessions_for_round(agenda, task, plan->instance, sessions);
	if (type == SECTION_SERVERS)
		return run_two_server_round(sessions, contest, plan, &task->timetable, by_side);
	return run_pgbench_round(agenda->pgbench, sessions, contest, plan, task->wait_events, by_side);
}

/* Of each section on two servers, the last row is profiled: it has the most contention. */
static bool
is_profiled(const Agenda *agenda, const Task *task)
{
	const Section *section = section_of(agenda, task);

	return agenda->options->profile && section->type >= SECTION_SERVERS && !section->control &&
		(task + 1 == agenda->tasks.items + agenda->tasks.count || task[1].section != task->section);
}

static int64
profiling_ns(const Agenda *agenda)
{
	int64 total_ns = 0;

	for_each(task, &agenda->tasks)
		total_ns += is_profiled(agenda, task) ? PROFILE_PASS_NS : 0;
	return total_ns;
}

/* perf slows what it watches, so this round counts for no rate. */
static bool
profile_row(Stage *stage, const Row *row)
{
	Task *task = row->subject;
	Slice slices[] = {{0, 0, PROFILE_NS}, {1, 0, PROFILE_NS}};
	Measurement ignored[2] = {0};
	Profile profiles[2];
	Session *sessions[2];

	sessions_for_round(stage->agenda, task, 0, sessions);
	return start_profile(&profiles[0], sessions[0], 0) &&
		start_profile(&profiles[1], sessions[1], 1) &&
		run_round(stage, &(RoundPlan){row, .slices = slices, .slice_count = 2}, ignored) &&
		finish_profile(&profiles[0], &task->symbols[0], &task->lock_callers[0]) &&
		finish_profile(&profiles[1], &task->symbols[1], &task->lock_callers[1]);
}

static Experiment
experiment_with_rows(Agenda *agenda)
{
	Experiment experiment = {.rows = pg_malloc(agenda->tasks.count * sizeof(Row))};

	for_each(task, &agenda->tasks)
	{
		const Section *section = section_of(agenda, task);
		bool pgbench = section->type == SECTION_PGBENCH;

		experiment.rows[experiment.row_count++] = (Row){
			.workers = task->workers,
			.side_count = task->contest->side_count,
			.paired = has_verdicts(section),
			.instances = instance_pairs(agenda, section),
			.start_up_ns = pgbench ? PGBENCH_START_UP_NS(task->workers) : 0,
			.trial_share = pgbench || agenda->with_tails ? REPORTED_TRIAL_SHARE : 0,
			.least_trial_ns = pgbench ? SHORTEST_PGBENCH_TRIAL_NS : 0,
			.least_round_ns = pgbench ? SHORTEST_PGBENCH_ROUND_NS / 2 : 0,
			.subject = task,
		};
	}
	return experiment;
}

static int64
in_nanoseconds(double seconds)
{
	return (int64) Min(seconds * NANOS_PER_SEC + 0.5, 1e18);
}

/* A comparison's duration is for both sides, and any other for each. */
static int64
side_time_ns(const Agenda *agenda, const Experiment *experiment)
{
	const Options *options = agenda->options;
	const Row *row = &experiment->rows[experiment->row_count - 1];
	int sides = row->paired ? 2 : 1;
	int rounds = experiment->rules.unbroken ? 1 : Max(options->rounds, 2);
	int64 least_ns = Max(row->least_round_ns, SHORTEST_SLICE_NS) * rounds * sides;

	if (options->duration == 0)
		return Max(in_nanoseconds(agenda->usual_duration), least_ns) / sides;
	if (in_nanoseconds(options->duration) < least_ns ||
		in_nanoseconds(options->duration) > LONGEST_DURATION_NS)
		fail("--duration must be from %gs to %dh for %s", (double) least_ns / NANOS_PER_SEC,
			 LONGEST_DURATION_HOURS,
			 options->rounds > 0 ? psprintf("%d --rounds", options->rounds) : "this command");
	return in_nanoseconds(options->duration) / sides;
}

/* Unless the user fixes each row's time or rounds, the rows of a comparison share theirs. */
static void
set_rules(const Agenda *agenda, Experiment *experiment)
{
	const Options *options = agenda->options;
	Rules *rules = &experiment->rules;
	int64 spent_ns = clock_ns() - options->began_at + profiling_ns(agenda);

	*rules = (Rules){
		.rounds = options->rounds,
		.precision_pct = options->precision_pct,
		.spread_ns = in_nanoseconds(options->spread),
		.unbroken = options->command == COMMAND_RUN,
		.confidence = confidence_per_row(options->confidence, experiment->row_count),
		.seed = options->seed >= 0 ? options->seed : clock_ns() / NANOS_PER_US % 1000000000,
	};
	rules->side_ns = side_time_ns(agenda, experiment);
	if (options->time_budget > 0)
	{
		rules->time_limit_ns = Max(in_nanoseconds(options->time_budget) - spent_ns, 1);
		rules->spread_ns = Min(rules->spread_ns, rules->time_limit_ns);
	}
	else if (options->precision_pct > 0)
		rules->time_limit_ns = USUAL_PRECISION_LIMIT_NS;
	else if (options->duration == 0 && options->rounds == 0 && experiment->rows[0].paired)
		rules->time_limit_ns = busy_length_ns(experiment);
	if (options->duration == 0 && rules->time_limit_ns > 0)
		rules->side_ns = 0;

	if (options->time_budget == 0 || rules->time_limit_ns >= least_length_ns(experiment))
		return;

	/* A tool has checked its budget beforehand, and its set-up is not to be lost for a few seconds. */
	rules->time_limit_ns = least_length_ns(experiment);
	if (options->plan.seconds_left == 0 || options->dry_run)
		fail("--time-budget is too short: this needs at least %s%s",
			 format_duration((double) (spent_ns + rules->time_limit_ns) / NANOS_PER_SEC),
			 options->plan.seconds_left > 0 ? " after the set-up" : "");
	tell("warning", "the set-up has left too little of --time-budget, which will be exceeded");
}

/* Finds a full disk now, and keeps the room until the files are written. */
static void
reserve_files(const Agenda *agenda, const Experiment *experiment, Options *options)
{
	double rounds =
		Min(MAX_INSTANCES +
				Max(options->rounds, options->precision_pct > 0 ? MAX_ROUNDS : MOST_CHOSEN_ROUNDS),
			(double) expected_length_ns(experiment) / SHORTEST_SLICE_NS);
	double rows_bytes = OTHER_BYTES;
	double samples_bytes = 0;

	for_each(task, &agenda->tasks)
	{
		const Contest *contest = task->contest;

		for (int side = 0; side < contest->side_count; side++)
		{
			const Workload *workload = &contest->workloads[Min(side, 1)];

			/* A control character takes six bytes in JSON. */
			rows_bytes += ROW_BYTES;
			if (workload->message != NULL)
				rows_bytes += 6.0 * (double) (strlen(workload->message) + strlen(workload->pin));
			samples_bytes += NUMBER_BYTES * (experiment->rules.unbroken ? task->workers : rounds);
		}
	}
	if ((options->json.path || options->csv.path) && rows_bytes + samples_bytes > MAX_FILE_MB * 1e6)
		fail("the result could be larger than %d MB; use fewer rows or a shorter --message",
			 MAX_FILE_MB);
	reserve_room(&options->json, (size_t) (rows_bytes + samples_bytes));
	reserve_room(&options->csv, (size_t) rows_bytes);
	reserve_room(&options->plot, OTHER_BYTES + (size_t) ROW_BYTES * agenda->tasks.count);
}

static void
show_progress_of(Agenda *agenda, const Experiment *experiment)
{
	if (agenda->server != NULL)
		agenda->server->experiment = experiment;
	for (int side = 0; side < 2; side++)
		for (int i = 0; i < agenda->instance_count; i++)
			agenda->instances[side][i]->experiment = experiment;
}

Result
measure(Agenda *agenda, Options *options)
{
	Experiment experiment = experiment_with_rows(agenda);
	Stage stage = {agenda, &experiment};

	if (options->profile && profiling_ns(agenda) == 0)
		fail_usage("--profile needs two servers; add --pgbench or --two-servers");
	for (int side = 0; options->profile && side < 2; side++)
		check_can_profile(agenda->instances[side][0]);
	set_rules(agenda, &experiment);
	reserve_files(agenda, &experiment, options);
	tell(NULL, "this will take %s %s", options->precision_pct > 0 ? "at most" : "about",
		 format_duration((double) (expected_length_ns(&experiment) + profiling_ns(agenda)) /
						 NANOS_PER_SEC));
	if (options->dry_run)
		leave(EXIT_SUCCESS);

	catch_interrupts();
	show_progress_of(agenda, &experiment);
	agenda->result.complete =
		run_experiment(&experiment, &(Runner){now, pause_between_rounds, run_round, &stage});
	for (const Row *row = experiment.rows; row < experiment.rows + experiment.row_count; row++)
		if (agenda->result.complete && is_profiled(agenda, row->subject))
			agenda->result.complete = profile_row(&stage, row);
	show_progress_of(agenda, NULL);
	clear_progress(&experiment);
	collect_rows(agenda, &experiment);
	return agenda->result;
}
