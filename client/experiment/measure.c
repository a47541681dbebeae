/*
 * measure.c
 *	  Carries an agenda out: sets the scheduler's rules, and runs its rounds on the
 *	  right kind of side.
 */
#include "postgres_fe.h"

#include "experiment/agenda.h"
#include "platform/clock.h"
#include "sides/profile.h"
#include "sides/progress_bar.h"
#include "support/errors.h"
#include "support/signals.h"
#include "support/text_file.h"

/* For --precision with no --time-budget. */
#define USUAL_PRECISION_LIMIT_NS (600 * NANOS_PER_SEC)

/* A patched server may hang.  It is given this long to answer, beyond three times the round's length. */
#define PATIENCE_NS(workers) (45 * NANOS_PER_SEC + 100 * NANOS_PER_MS * (workers))

#define PGBENCH_START_UP_NS(clients) (700 * NANOS_PER_MS + 8 * NANOS_PER_MS * (clients))
#define SHORTEST_PGBENCH_TRIAL_NS NANOS_PER_SEC
#define SHORTEST_PGBENCH_ROUND_NS (100 * NANOS_PER_MS)

/* A profile has so many passes, in each of which a side runs this long.  It takes about so long in all. */
#define PROFILE_PASSES 6
#define PROFILE_PASS_NS (600 * NANOS_PER_MS)
#define WHOLE_PROFILE_NS (20 * NANOS_PER_SEC)

/* However slow a tool's set-up was, so much of a time budget is spent on measuring. */
#define LEAST_MEASURED_SHARE (1.0 / 3)

/* Upper bounds for the files: of a row without its lists, a spot, a number, and all the rest. */
#define ROW_BYTES 8192
#define SPOT_BYTES 1024
#define NUMBER_BYTES 32
#define OTHER_BYTES 65536

typedef struct Running
{
	Agenda *agenda;
	const Experiment *experiment;
} Running;

static int64
now(void *running)
{
	return clock_ns();
}

static bool
pause_between_rounds(void *running, int64 nanoseconds)
{
	return pause_for(nanoseconds, ((Running *) running)->experiment);
}

static void
limit_silence(const RoundPlan *plan)
{
	longest_silence_ns = PATIENCE_NS(plan->row->workers);
	for (const Slice *slice = plan->slices; slice < plan->slices + plan->slice_count; slice++)
		longest_silence_ns += 3 * (slice->settle_ns + slice->measure_ns);
}

/*
 * A control on two servers pairs the baseline's instances off.  If one served on both sides,
 * whatever sets it apart would cancel out, and the control could not show it.
 */
static bool
find_sessions(Agenda *agenda, const RunningRow *row, int instance, Session **sessions)
{
	const PlannedSides *sides = &row->planned->sides;
	bool pairs_off = section_of(agenda, row)->control;

	agenda->running = row;
	for (int side = 0; side < (has_own_servers(row->planned) ? sides->count : 1); side++)
		if ((sessions[side] = session_to_run_in(
				 agenda, &sides->items[side], pairs_off ? 2 * instance + side : instance)) == NULL)
			return false;
	return true;
}

static bool
run_sides(Agenda *agenda, const RoundPlan *plan, Session **sessions, Measurement *by_side)
{
	RunningRow *row = plan->row->subject;
	const SideList *sides = row->sides;
	SectionType type = section_of(agenda, row)->type;

	if (agenda->options->plan.fault_file != NULL)
		limit_silence(plan);
	if (type == SECTION_RUN)
	{
		/* The call's own row is the result, so the scheduler only has to count the round. */
		by_side->tally = (Tally){.operations = 1, .elapsed_ns = plan->slices[0].measure_ns};
		return run_lock_once(sessions[0], sides->names[0], &sides->workloads[0], row->workers,
							 by_side->tally.elapsed_ns, &row->run);
	}
	if (type == SECTION_PGBENCH)
		return run_pgbench_round(agenda->pgbench, sessions, sides, plan, by_side);
	if (has_own_servers(row->planned) && sides->count > 1)
		return run_timetabled_round(sessions, sides, plan, &row->timetable, by_side);
	return run_one_server_round(sessions[0], sides, plan, by_side);
}

static bool
run_round(void *state, const RoundPlan *plan, Measurement *by_side)
{
	Running *running = state;
	Session *sessions[MAX_SERVER_SIDES] = {0};

	show_progress(running->experiment);
	return find_sessions(running->agenda, plan->row->subject, plan->instance, sessions) &&
		run_sides(running->agenda, plan, sessions, by_side);
}

/* Of each section on two servers, the last row is profiled: it has the most contention. */
static bool
is_profiled(const Agenda *agenda, const RunningRow *row)
{
	const Section *section = section_of(agenda, row);

	return agenda->options->profile && compares_servers(section) && !section->control &&
		(row + 1 == agenda->rows.items + agenda->rows.count || row[1].section != row->section);
}

static int64
profiling_ns(const Agenda *agenda)
{
	int64 total_ns = 0;

	for_each(row, &agenda->rows)
		total_ns += is_profiled(agenda, row) ? WHOLE_PROFILE_NS : 0;
	return total_ns;
}

/* perf slows what it watches, so this round counts for no rate.  Each pass takes the next instance. */
static bool
profile_pass(Agenda *agenda, const Row *scheduled, int pass)
{
	RunningRow *row = scheduled->subject;
	int count = row->sides->count;
	Slice slices[MAX_SERVER_SIDES] = {0};
	RoundPlan plan = {scheduled, .instance = pass % scheduled->instances, .seed = pass,
					  .slices = slices, .slice_count = count};
	Measurement ignored[MAX_SERVER_SIDES] = {0};
	Profile profiles[MAX_SERVER_SIDES];
	Session *sessions[MAX_SERVER_SIDES] = {0};
	bool going = find_sessions(agenda, row, plan.instance, sessions);

	for (int side = 0; going && side < count; side++)
	{
		slices[side] = (Slice){(side + pass) % count, 0, PROFILE_PASS_NS};
		going = start_profile(&profiles[side], sessions[side], side);
	}
	going = going && run_sides(agenda, &plan, sessions, ignored);
	for (int side = 0; going && side < count; side++)
		going = finish_profile(&profiles[side], list_add(&row->symbols[side], (Shares){0}),
							   list_add(&row->lock_callers[side], (Shares){0}));
	return going;
}

static Experiment
experiment_with_rows(Agenda *agenda)
{
	Experiment experiment = {.rows = pg_malloc(agenda->rows.count * sizeof(Row))};

	for_each(row, &agenda->rows)
	{
		const Section *section = section_of(agenda, row);
		bool pgbench = section->type == SECTION_PGBENCH;
		int servers = row->planned->sides.items[0].servers.count;

		experiment.rows[experiment.row_count++] = (Row){
			.workers = row->workers,
			.side_count = row->sides->count,
			.paired = has_verdicts(section),
			.instances = servers == 0 ? row->sides->layouts : servers / (section->control ? 2 : 1),
			.start_up_ns = pgbench ? PGBENCH_START_UP_NS(row->workers) : 0,
			.least_trial_ns = pgbench ? SHORTEST_PGBENCH_TRIAL_NS : 0,
			.least_round_ns = pgbench ? SHORTEST_PGBENCH_ROUND_NS / 2 : 0,
			.subject = row,
		};
	}
	return experiment;
}

static int64
in_nanoseconds(double seconds)
{
	return (int64) Min(seconds * NANOS_PER_SEC + 0.5, 1e18);
}

/* The scheduler shares the time out, so the mean will do. */
static double
usual_duration(const Agenda *agenda)
{
	static const double usual_seconds[] = {[SECTION_RUN] = 1,
										   [SECTION_SWEEP] = 1,
										   [SECTION_COMPARE] = 3,
										   [SECTION_SERVERS] = 6,
										   [SECTION_PGBENCH] = 36};
	double seconds = 0;

	for_each(row, &agenda->rows)
		seconds += usual_seconds[section_of(agenda, row)->type];
	return seconds / agenda->rows.count;
}

/* A comparison's duration is for both sides, and any other for each. */
static int64
side_time_ns(const Agenda *agenda, const Experiment *experiment)
{
	const Options *options = agenda->options;
	const Row *last = &experiment->rows[experiment->row_count - 1];
	int sides = last->paired ? 2 : 1;
	int rounds = experiment->rules.unbroken ? 1 : Max(options->rounds, 2);
	int64 least_ns = Max(last->least_round_ns, SHORTEST_SLICE_NS) * rounds * sides;

	if (options->duration == 0)
		return Max(in_nanoseconds(usual_duration(agenda)), least_ns) / sides;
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
	int64 spent_ns = clock_ns() - options->began_at - agenda->uncounted_ns + profiling_ns(agenda);
	double time_budget =
		options->time_budget > 0 ? options->time_budget : options->plan.time_budget;
	int64 least_ns;

	*rules = (Rules){
		.rounds = options->rounds,
		.precision_pct = options->precision_pct,
		.spread_ns = in_nanoseconds(options->spread),
		.unbroken = options->command == COMMAND_RUN,
		.confidence = confidence_per_row(options->confidence, interval_count(agenda)),
		.seed = options->seed >= 0 ? options->seed : clock_ns() / NANOS_PER_US % 1000000000,
	};
	rules->side_ns = side_time_ns(agenda, experiment);
	if (time_budget > 0)
	{
		rules->time_limit_ns = Max(in_nanoseconds(time_budget) - spent_ns, 1);
		rules->spread_ns = Min(rules->spread_ns, rules->time_limit_ns);
	}
	else if (options->precision_pct > 0)
		rules->time_limit_ns = USUAL_PRECISION_LIMIT_NS;
	else if (options->duration == 0 && options->rounds == 0 && experiment->rows[0].paired)
		rules->time_limit_ns = busy_length_ns(experiment);
	if (options->duration == 0 && rules->time_limit_ns > 0)
		rules->side_ns = 0;

	if (time_budget == 0)
		return;

	/* A tool has checked its budget beforehand, and a slow set-up is not to end in rows that say nothing. */
	least_ns = least_length_ns(experiment);
	if (options->plan.spent_seconds > 0 && !options->dry_run)
	{
		least_ns = Max(least_ns, in_nanoseconds(options->time_budget * LEAST_MEASURED_SHARE));
		if (rules->time_limit_ns < least_ns)
			tell("warning",
				 "the set-up has left too little of --time-budget, which will be exceeded");
		rules->time_limit_ns = Max(rules->time_limit_ns, least_ns);
	}
	else if (rules->time_limit_ns < least_ns)
		fail("--time-budget is too short: this needs at least %s",
			 format_duration((double) (spent_ns + least_ns) / NANOS_PER_SEC));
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

	for_each(row, &agenda->rows)
	{
		const SideList *sides = row->sides;

		/* Each side of a comparison appears once for every other. */
		double copies = has_verdicts(section_of(agenda, row)) ? sides->count - 1 : 1;

		for (int side = 0; side < sides->count; side++)
		{
			const Workload *workload = &sides->workloads[side];

			/* A control character takes six bytes in JSON. */
			rows_bytes += (ROW_BYTES + SPOT_BYTES * section_of(agenda, row)->spots.count) * copies;
			rows_bytes +=
				sides->names[side] != NULL ? 6.0 * (double) strlen(sides->names[side]) : 0;
			if (workload->message != NULL)
				rows_bytes += 6.0 * (double) (strlen(workload->message) + strlen(workload->pin));
			samples_bytes +=
				copies * NUMBER_BYTES * (experiment->rules.unbroken ? row->workers : rounds);
		}
	}
	if ((options->json.path || options->csv.path) && rows_bytes + samples_bytes > MAX_FILE_MB * 1e6)
		fail("the result could be larger than %d MB; use fewer rows or a shorter --message",
			 MAX_FILE_MB);
	reserve_room(&options->json, (size_t) (rows_bytes + samples_bytes));
	reserve_room(&options->csv, (size_t) rows_bytes);
	reserve_room(&options->plot, OTHER_BYTES + (size_t) ROW_BYTES * agenda->rows.count);
}

static void
show_progress_of(Agenda *agenda, const Experiment *experiment)
{
	if (agenda->session != NULL)
		agenda->session->experiment = experiment;
	for_each(server, &agenda->servers)
		server->session->experiment = experiment;
}

void
measure(Agenda *agenda, Options *options)
{
	Experiment experiment = experiment_with_rows(agenda);
	Running running = {agenda, &experiment};

	for_each(row, &agenda->rows)
		for (int side = 0; is_profiled(agenda, row) && side < 2; side++)
			check_can_profile(session_of(agenda, &row->planned->sides.items[side], 0));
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
		run_experiment(&experiment, &(Runner){now, pause_between_rounds, run_round, &running});
	for (int i = 0; i < experiment.row_count; i++)
		for (int pass = 0; pass < PROFILE_PASSES && is_profiled(agenda, &agenda->rows.items[i]);
			 pass++)
			agenda->result.complete =
				agenda->result.complete && profile_pass(agenda, &experiment.rows[i], pass);
	show_progress_of(agenda, NULL);
	clear_progress(&experiment);
	collect_rows(agenda, &experiment);
}
