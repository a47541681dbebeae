/*
 * scheduler.c
 *	  The real scheduler on simulated sides, with a simulated clock.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/experiment.h"
#include "properties.h"

#define MOST_ROWS 20
#define TRIALS 10000
#define SECONDS(n) ((int64) ((n) *NANOS_PER_SEC))

typedef enum Disturbance
{
	NORMAL_NOISE,
	STALLED_ROUNDS, /* one in twenty, on either side */
	SHARED_DRIFT
} Disturbance;

typedef struct World
{
	Experiment experiment;
	Row rows[MOST_ROWS];
	double noise[MOST_ROWS]; /* of one side in one round of 25 ms */
	Needs needs[MOST_ROWS];
	double ratio; /* the candidate's true rate over the baseline's */
	Disturbance disturbance;
	int64 start_up_ns_per_worker;
	int64 overrun_ns; /* added to the tenth round */
	int64 interrupt_at;

	int64 now;
	int64 middle_round_at; /* when the first row's 16th round began */
	int rounds_run;
	double drift;
} World;

static int64
now(void *world)
{
	return ((World *) world)->now;
}

static bool
pass_time(void *world, int64 nanoseconds)
{
	((World *) world)->now += nanoseconds;
	return true;
}

static bool
run_round(void *state, const RoundPlan *plan, Measurement *by_side)
{
	World *world = state;
	int row = (int) (plan->row - world->rows);
	int stalled = world->disturbance == STALLED_ROUNDS && uniform() < 0.05 ? between(0, 1) : -1;

	if (row == 0 && plan->row->rounds == 15)
		world->middle_round_at = world->now;
	world->now += 3 * NANOS_PER_MS + world->start_up_ns_per_worker * plan->row->workers;
	if (++world->rounds_run == world->experiment.row_count + 10)
		world->now += world->overrun_ns;
	for (const Slice *slice = plan->slices; slice < plan->slices + plan->slice_count; slice++)
	{
		Tally *tally = &by_side[slice->side].tally;

		/* The machine wanders, within a round too. */
		if (world->disturbance == SHARED_DRIFT)
			world->drift = 0.999 * world->drift + 0.02 * (uniform() - 0.5);
		world->now += slice->settle_ns + slice->measure_ns;
		if (slice->warm_up)
			continue;
		tally->slices++;
		tally->elapsed_ns += slice->measure_ns;
		tally->operations += (int64) ((double) slice->measure_ns * exp(world->drift));
	}
	for (int side = 0; side < 2; side++)
	{
		Tally *tally = &by_side[side].tally;
		double noise = world->noise[row] * sqrt(25.0 * NANOS_PER_MS / (double) tally->elapsed_ns);

		tally->operations = (int64) ((double) tally->operations * exp(noise * normal()) *
									 (side == 1 ? world->ratio : 1) * (side == stalled ? 0.7 : 1));
		by_side[side].fairness = 1;
		by_side[side].needs = world->needs[row];
	}
	return world->interrupt_at == 0 || world->now < world->interrupt_at;
}

/* Clears what the last experiment left, keeping the rules and the sides. */
static bool
run_world(World *world, int rows, int workers)
{
	for (Row *row = world->rows; row < world->rows + MOST_ROWS; row++)
	{
		pg_free(row->noise);
		pg_free(row->pooled_waits);
		pg_free(row->sums);
		pg_free(row->work);
		*row = (Row){.workers = workers, .side_count = 2, .paired = true};
	}
	world->now = world->rounds_run = 0;
	world->experiment = (Experiment){world->experiment.rules, world->rows, rows};
	world->experiment.rules.seed = between(0, 1000000000);
	world->experiment.rules.confidence = confidence_per_row(0.95, rows);
	return run_experiment(&world->experiment, &(Runner){now, pass_time, run_round, world});
}

static Judgement
judged(const World *world, int row, double margin_pct)
{
	Judgement judgement =
		judge_row(&world->rows[row], (Pair){0, 1}, margin_pct, world->experiment.rules.confidence);

	pfree(judgement.samples[0]);
	pfree(judgement.samples[1]);
	return judgement;
}

/* With no margin, so that "same" hides no false verdict.  A trial is wrong if any row is. */
static void
test_error_rates(const char *name, Rules rules, int rows, Disturbance disturbance)
{
	static const char *const names[] = {"normal noise", "stalled rounds", "shared drift"};
	World world = {.experiment.rules = rules, .noise = {0.02, 0.005}, .disturbance = disturbance};
	int wrong[2] = {0};

	for (int trial = 0; trial < 2 * TRIALS; trial++)
	{
		double truth_pct = trial % 2 == 0 ? 0 : 3;
		bool missed = false;

		world.ratio = 1 + truth_pct / 100;
		run_world(&world, rows, 2);
		for (int row = 0; row < rows; row++)
		{
			Verdict verdict = judged(&world, row, 0).verdict;

			missed |= truth_pct == 0
				? verdict.kind != VERDICT_UNDECIDED
				: !(verdict.low_pct <= truth_pct && truth_pct <= verdict.high_pct);
		}
		wrong[trial % 2] += missed;
	}
	report(wrong[0] <= 0.06 * TRIALS && wrong[1] <= 0.07 * TRIALS,
		   psprintf("%s, %s: %.1f%% false verdicts, %.1f%% coverage", name, names[disturbance],
					100.0 * wrong[0] / TRIALS, 100 - 100.0 * wrong[1] / TRIALS));
}

static void
test_duration_needed(double truth_pct)
{
	World world = {.noise = {0.03}, .ratio = 1 + truth_pct / 100};
	int undecided = 0;
	int decided = 0;

	while (undecided < 300)
	{
		Judgement first;

		world.experiment.rules.side_ns = SECONDS(0.3);
		run_world(&world, 1, 2);
		first = judged(&world, 0, 1);
		if (first.verdict.kind != VERDICT_UNDECIDED)
			continue;
		undecided++;
		world.experiment.rules.side_ns = SECONDS(first.seconds_needed / 2);
		run_world(&world, 1, 2);
		decided += judged(&world, 0, 1).verdict.kind != VERDICT_UNDECIDED;
	}
	report(decided >= 0.8 * undecided,
		   psprintf("at a true %g%%, duration_needed is enough in %d of %d", truth_pct, decided,
					undecided));
}

/* Rows from quiet to noisy, of which the last two want long slices. */
static World
survey(Rules rules)
{
	World world = {.experiment.rules = rules, .ratio = 1, .start_up_ns_per_worker = NANOS_PER_MS};

	for (int row = 0; row < MOST_ROWS; row++)
	{
		world.noise[row] = 0.002 * (1 + row);
		world.needs[row].wanted_slice_ns = row >= MOST_ROWS - 2 ? 200 * NANOS_PER_MS : 0;
	}
	return world;
}

static int
fewest_rounds(const World *world)
{
	int fewest = PG_INT32_MAX;

	for (int row = 0; row < world->experiment.row_count; row++)
		fewest = Min(fewest, world->rows[row].rounds);
	return fewest;
}

static bool
time_goes_to_the_wide_rows(void)
{
	World world = survey((Rules){.time_limit_ns = SECONDS(90)});

	run_world(&world, MOST_ROWS, 2);
	return world.rows[17].rounds > 2 * world.rows[0].rounds &&
		fewest_rounds(&world) >= ENOUGH_ROUNDS &&
		world.rows[19].schedule.slice_ns >= 200 * NANOS_PER_MS && world.now > SECONDS(89) &&
		world.now <= SECONDS(90.1);
}

static bool
every_row_covers_the_whole_period(void)
{
	bool spread = uniform() < 0.5;
	World world =
		survey(uniform() < 0.5 ? (Rules){.time_limit_ns = SECONDS(90)} : (Rules){SECONDS(1.5)});
	bool all = true;

	world.experiment.rules.spread_ns = spread ? SECONDS(600) : 0;
	run_world(&world, MOST_ROWS, 2);
	for (const Row *row = world.rows; row < world.rows + MOST_ROWS; row++)
		all &= row->last_ended_at - row->first_began_at > world.now * 3 / 4;
	return all && (!spread || close_to((double) world.now, 600.0 * NANOS_PER_SEC, 0.01));
}

/* The row is so quiet that it stops after 32 rounds. */
static bool
a_precision_spreads_its_rounds_evenly(void)
{
	World world = survey(
		(Rules){.time_limit_ns = SECONDS(600), .spread_ns = SECONDS(600), .precision_pct = 2});

	run_world(&world, 1, 2);
	return world.rows[0].first_began_at < SECONDS(5) &&
		close_to((double) world.middle_round_at, 300.0 * NANOS_PER_SEC, 0.1);
}

static bool
a_given_duration_or_rounds_hold_for_each_row(void)
{
	Rules rules = {SECONDS(0.2 + 5 * uniform()), uniform() < 0.5 ? 0 : between(2, 100)};
	World world = survey(rules);
	bool all = run_world(&world, MOST_ROWS, between(1, MAX_WORKERS));

	for (const Row *row = world.rows; row < world.rows + MOST_ROWS; row++)
		all &= close_to((double) row->sums[1].tally.elapsed_ns, (double) rules.side_ns, 1e-4) &&
			(rules.rounds == 0 || row->rounds == rules.rounds);
	return all && (rules.rounds > 0 || world.rows[0].rounds >= ENOUGH_ROUNDS);
}

static bool
rows_stop_at_the_precision(void)
{
	World world = survey((Rules){.time_limit_ns = SECONDS(3600), .precision_pct = 1});
	bool all = run_world(&world, MOST_ROWS, 2);

	for (int row = 0; row < MOST_ROWS; row++)
	{
		Verdict verdict = judged(&world, row, 1).verdict;

		all &= verdict.high_pct - verdict.low_pct <= 2.0001;
	}
	return all && world.now < SECONDS(600);
}

static bool
a_budget_holds_with_many_workers_and_an_overrun(void)
{
	World world = survey((Rules){.time_limit_ns = SECONDS(300)});

	world.overrun_ns = SECONDS(30 * uniform());
	run_world(&world, MOST_ROWS, between(96, 384));
	return world.now <= SECONDS(301) && fewest_rounds(&world) >= 10;
}

static bool
an_interruption_leaves_every_row_an_interval(void)
{
	World world = survey((Rules){.time_limit_ns = SECONDS(90)});

	world.interrupt_at = SECONDS(between(10, 85));
	return !run_world(&world, MOST_ROWS, 2) && fewest_rounds(&world) >= 2;
}

/* A stall comes once a second, or a queue takes that long to fill. */
static bool
too_little_time_gives_no_verdict(void)
{
	World world = {
		.experiment.rules = {SECONDS(0.5), between(0, 1) * 10}, .noise = {0.001}, .ratio = 2};
	Judgement brief;
	Judgement ample;

	*(uniform() < 0.5 ? &world.needs[0].least_sample_ns : &world.needs[0].least_slice_ns) =
		SECONDS(1);
	world.needs[0].wanted_slice_ns = world.needs[0].least_slice_ns;
	run_world(&world, 1, 2);
	brief = judged(&world, 0, 1);
	world.experiment.rules.side_ns = SECONDS(brief.seconds_needed / 2);
	run_world(&world, 1, 2);
	ample = judged(&world, 0, 1);
	return brief.verdict.kind == VERDICT_UNDECIDED &&
		brief.warnings == WARNING_BIT(WARN_short_run) && ample.verdict.kind == VERDICT_FASTER &&
		ample.warnings == 0;
}

static bool
schedule_spends_the_duration(void)
{
	int rounds = uniform() < 0.5 ? 0 : between(2, 100);
	int64 side_ns = (int64) (Max(rounds, 2) * (double) SHORTEST_SLICE_NS * exp(13 * uniform()));
	Needs needs = {(int64) (USUAL_SLICE_NS * exp(6 * uniform()))};
	Schedule plan = plan_schedule(side_ns, &needs, between(0, 1000) * NANOS_PER_MS, rounds);

	return plan.rounds >= 2 && (rounds == 0 || plan.rounds == rounds) &&
		plan.slice_ns >= SHORTEST_SLICE_NS &&
		(plan.slice_ns >= needs.wanted_slice_ns || plan.turns == 1) && !plan.warm_up &&
		close_to((double) plan.slice_ns * plan.turns * plan.rounds, (double) side_ns, 1e-5);
}

static bool
every_order_is_as_likely(void)
{
	int seen[3][3][3] = {0};
	Slice turn[3];
	int orders = 0;

	for (int i = 0; i < 60000; i++)
	{
		draw_slices(turn, 3, &(Schedule){.turns = 1}, &seed);
		seen[turn[0].side][turn[1].side][turn[2].side]++;
	}
	for (int first = 0; first < 3; first++)
		for (int step = 1; step < 3; step++)
			orders += abs(seen[first][(first + step) % 3][(first + 2 * step) % 3] - 10000) < 400;
	return orders == 6;
}

void
test_scheduler(void)
{
	ALWAYS(schedule_spends_the_duration, 20000);
	ALWAYS(every_order_is_as_likely, 1);
	ALWAYS(time_goes_to_the_wide_rows, 20);
	ALWAYS(every_row_covers_the_whole_period, 20);
	ALWAYS(a_precision_spreads_its_rounds_evenly, 20);
	ALWAYS(a_given_duration_or_rounds_hold_for_each_row, 40);
	ALWAYS(rows_stop_at_the_precision, 5);
	ALWAYS(a_budget_holds_with_many_workers_and_an_overrun, 20);
	ALWAYS(an_interruption_leaves_every_row_an_interval, 20);
	ALWAYS(too_little_time_gives_no_verdict, 20);
	for (int disturbance = NORMAL_NOISE; disturbance <= SHARED_DRIFT; disturbance++)
	{
		test_error_rates("a fixed duration", (Rules){SECONDS(0.4)}, 1, disturbance);
		test_error_rates("shared time", (Rules){.time_limit_ns = SECONDS(2.7)}, 2, disturbance);
		test_error_rates("a precision", (Rules){.time_limit_ns = SECONDS(5), .precision_pct = 1}, 1,
						 disturbance);
	}
	for (int tenths = 0; tenths <= 40; tenths += 5 + tenths)
		test_duration_needed(tenths / 10.0);
}
