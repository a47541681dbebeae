/*
 * experiment.c
 *	  The scheduler: which row gets the next round, and what that round is.
 *
 * Each row first has a trial, from which its sides say how long their slices
 * must be.  allot.c then works out how many rounds each row is due.  The next
 * round always goes to the row that has had the smallest part of its due.
 *
 * The obvious way, one row after another, fails because a machine drifts: an
 * interval from three seconds in one piece holds only for those seconds.  This
 * way every row's rounds are spread over the whole experiment, and all rows are
 * equally far along when it is interrupted or runs out of time.
 */
#include "common/base.h"

#include "common/allot.h"
#include "common/random.h"

/* A row's trial takes about this part of its time. */
#define TRIAL_SHARE 30
#define LONGEST_TRIAL_NS NANOS_PER_SEC
#define MOST_TRIALS 3

/* To start and end a round's workers, until the trial has shown the real cost. */
#define GUESSED_START_UP_NS(workers) (5 * NANOS_PER_MS + NANOS_PER_MS * (workers))

static int64
start_up_guess_ns(const Row *row)
{
	return row->start_up_ns > 0 ? row->start_up_ns : GUESSED_START_UP_NS(row->workers);
}

static Schedule
trial_schedule(const Experiment *experiment, const Row *row)
{
	const Rules *rules = &experiment->rules;
	int64 side_ns = rules->side_ns > 0 ? rules->side_ns : LONGEST_DURATION_NS;

	if (rules->time_limit_ns > 0)
		side_ns = Min(side_ns, rules->time_limit_ns / experiment->row_count / row->side_count);
	side_ns = Min(side_ns / TRIAL_SHARE, LONGEST_TRIAL_NS);
	return unbroken_schedule(Max(side_ns, Max(row->least_trial_ns, USUAL_SLICE_NS)));
}

/* If every row got "side_ns", and the usual slices served. */
static int64
guess_length_ns(const Experiment *experiment, int64 side_ns)
{
	double total_ns = 0;

	for (int i = 0; i < experiment->row_count; i++)
	{
		Row row = experiment->rows[i];
		Schedule trial = trial_schedule(experiment, &row);

		row.start_up_ns = start_up_guess_ns(&row);
		if (!experiment->rules.unbroken)
			total_ns += (double) (row.start_up_ns + round_length_ns(&trial, row.side_count));
		total_ns += schedule_row(&experiment->rules, &row, side_ns);
	}
	return (int64) fmin(total_ns, 1e18);
}

int64
least_length_ns(const Experiment *experiment)
{
	return guess_length_ns(experiment, 0);
}

/* Without pauses.  With a precision, this is the most that it may take. */
int64
busy_length_ns(const Experiment *experiment)
{
	const Rules *rules = &experiment->rules;
	int64 length_ns = rules->time_limit_ns > 0 ? rules->time_limit_ns : PG_INT64_MAX;

	if (rules->side_ns > 0)
		length_ns = Min(length_ns, guess_length_ns(experiment, rules->side_ns));
	return length_ns;
}

int64
expected_length_ns(const Experiment *experiment)
{
	return Max(busy_length_ns(experiment), experiment->rules.spread_ns);
}

/* Returns how long the round took, or -1 if it failed. */
static int64
run_round(const Runner *runner, Row *row, const Schedule *schedule, bool trial,
		  Measurement *by_side)
{
	RoundPlan plan = {
		.row = row,
		.trial = trial,
		.first = !trial && row->rounds == 0,
		.instance = row->rounds % Max(row->instances, 1),
		.seed = random_next(&row->random),
		.slices = palloc(sizeof(Slice) * (schedule->turns + 1) * row->side_count),
	};
	int64 began_at = runner->now(runner->state);
	bool ran;

	plan.slice_count = draw_slices(plan.slices, row->side_count, schedule, &row->random);
	for (int side = 0; side < row->side_count; side++)
		plan.operations_before[side] = row->stall_offset + row->sums[side].tally.operations;
	memset(by_side, 0, row->side_count * sizeof(Measurement));
	ran = runner->run_round(runner->state, &plan, by_side);
	pfree(plan.slices);
	return ran ? runner->now(runner->state) - began_at : -1;
}

static void
free_measurements(Measurement *by_side, int sides)
{
	for (int side = 0; side < sides; side++)
		free_measurement(&by_side[side]);
}

static bool
met_a_pause_of_the_host(const Row *row, const Measurement *trial)
{
	for (const Measurement *side = trial; side < trial + row->side_count; side++)
		if (side->tally.stolen_ns > side->tally.elapsed_ns / 20 &&
			side->needs.wanted_slice_ns >= USUAL_SLICE_NS)
			return true;
	return false;
}

/*
 * The trial counts for no rate, as the rounds' plan depends on it.  If the host has
 * paused a holder, the trial sees long waits, and would give the whole row long and
 * noisy slices.  Such a trial is run again.
 */
static bool
try_row(const Experiment *experiment, const Runner *runner, Row *row)
{
	Schedule schedule = trial_schedule(experiment, row);
	Measurement trial[MAX_SIDES];
	int64 took_ns = run_round(runner, row, &schedule, true, trial);

	for (int n = 1; n < MOST_TRIALS && took_ns >= 0 && met_a_pause_of_the_host(row, trial); n++)
	{
		free_measurements(trial, row->side_count);
		took_ns = run_round(runner, row, &schedule, true, trial);
	}
	if (took_ns < 0)
		return false;
	row->start_up_ns = Max(took_ns - round_length_ns(&schedule, row->side_count), 1);
	for (int side = 0; side < row->side_count; side++)
	{
		add_needs(&row->needs, &trial[side].needs);

		/* Some sides look at their wait events only in a trial. */
		row->sums[side].events = trial[side].events;
		trial[side].events = NULL;
	}
	free_measurements(trial, row->side_count);
	return true;
}

static bool
measure_row(const Experiment *experiment, const Runner *runner, Row *row)
{
	Measurement by_side[MAX_SIDES];
	int64 took_ns = run_round(runner, row, &row->schedule, false, by_side);

	if (took_ns < 0)
		return false;
	row->last_ended_at = runner->now(runner->state);
	if (row->rounds == 0)
		row->first_began_at = row->last_ended_at - took_ns;
	add_round(row, by_side);
	free_measurements(by_side, row->side_count);
	row->round_cost_ns += ((double) took_ns - row->round_cost_ns) / row->rounds;
	row->variance = 0;
	for (int side = 0; side < row->side_count; side++)
		row->variance = fmax(row->variance, round_variance(row, side));
	review_precision(&experiment->rules, row);
	return true;
}

static double
time_left_ns(const Experiment *experiment, int64 now)
{
	if (experiment->rules.time_limit_ns == 0)
		return INFINITY;
	return (double) (experiment->rules.time_limit_ns -
					 (now - experiment->began_at - experiment->paused_ns));
}

/* Every row's first two rounds go before all others, to give it an interval. */
static double
part_done(const Row *row)
{
	return row->rounds < 2 ? row->rounds - 2 : (row->rounds + 0.5) / row->rounds_due;
}

/*
 * Returns the row that is furthest behind, or NULL if none is due a round that
 * there is time for.  *due_ns gets the time of all the rounds still due.
 */
static Row *
next_row(const Experiment *experiment, double left_ns, double *due_ns)
{
	Row *next = NULL;

	*due_ns = 0;
	for (Row *row = experiment->rows; row < experiment->rows + experiment->row_count; row++)
	{
		bool promised = experiment->rules.rounds > 0 || row->rounds < 2;

		if (row->rounds >= row->rounds_due || (row->round_cost_ns > left_ns && !promised))
			continue;
		*due_ns += (row->rounds_due - row->rounds) * row->round_cost_ns;
		if (next == NULL || part_done(row) < part_done(next))
			next = row;
	}
	return next;
}

/* Shares the idle time of a spread experiment out between the rounds still due. */
static bool
pause_to_spread(Experiment *experiment, const Runner *runner, const Row *row, double due_ns)
{
	int64 now = runner->now(runner->state);
	double idle_ns = (double) (experiment->began_at + experiment->rules.spread_ns - now) - due_ns;
	bool paused;

	experiment->expected_end = now + (int64) fmin(due_ns + fmax(idle_ns, 0), 1e18);
	if (idle_ns <= 0 || measured_period_ns(experiment) == 0)
		return true;
	paused = runner->pause(runner->state, (int64) (idle_ns * fmin(row->round_cost_ns / due_ns, 1)));
	experiment->paused_ns += runner->now(runner->state) - now;
	return paused;
}

static void
prepare_row(const Experiment *experiment, Row *row)
{
	Assert(row->side_count <= MAX_SIDES && (!row->paired || row->side_count >= 2));
	row->start_up_ns = start_up_guess_ns(row);
	row->sums = palloc0(row->side_count * sizeof(Measurement));
	row->noise = palloc0(row->side_count * sizeof(Moments));
	row->rounds_for_precision =
		experiment->rules.precision_pct > 0 ? ROUNDS_BEFORE_STOPPING : MOST_CHOSEN_ROUNDS;
	row->random = experiment->rules.seed + ((uint64) (row - experiment->rows) << 40);
	row->stall_offset = (int64) (random_next(&row->random) >> 12);
}

bool
run_experiment(Experiment *experiment, const Runner *runner)
{
	Assert(experiment->rules.side_ns > 0 || experiment->rules.time_limit_ns > 0);
	experiment->began_at = runner->now(runner->state);
	experiment->expected_end = experiment->began_at + expected_length_ns(experiment);
	for (int i = 0; i < experiment->row_count; i++)
		prepare_row(experiment, &experiment->rows[i]);
	for (int i = 0; i < experiment->row_count && !experiment->rules.unbroken; i++)
		if (!try_row(experiment, runner, &experiment->rows[i]))
			return false;
	schedule_rows(experiment, time_left_ns(experiment, runner->now(runner->state)));

	for (;;)
	{
		double left_ns = time_left_ns(experiment, runner->now(runner->state));
		double due_ns;
		Row *row;

		allot_rounds(experiment, left_ns);
		row = next_row(experiment, left_ns, &due_ns);
		if (row == NULL)
			return true;
		if (!pause_to_spread(experiment, runner, row, due_ns) ||
			!measure_row(experiment, runner, row))
			return false;
	}
}

/* From the start of the first measured round to the end of the last. */
int64
measured_period_ns(const Experiment *experiment)
{
	int64 first = PG_INT64_MAX;
	int64 last = 0;

	for (const Row *row = experiment->rows; row < experiment->rows + experiment->row_count; row++)
	{
		if (row->rounds == 0)
			continue;
		first = Min(first, row->first_began_at);
		last = Max(last, row->last_ended_at);
	}
	return Max(last - first, 0);
}
