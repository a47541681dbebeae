/*
 * local_experiment.c
 *	  Runs the scheduler's rounds on locks and paths in this server.
 */
#include "postgres.h"

#include "leader/fit.h"
#include "launch/launcher.h"
#include "leader/local_experiment.h"
#include "leader/progress.h"

static int64
now(void *state)
{
	return clock_ns();
}

static bool
pause_between_rounds(void *state, int64 nanoseconds)
{
	LocalExperiment *experiment = state;

	progress_expect_end(experiment->plan.expected_end);
	for (int64 until = clock_ns() + nanoseconds; clock_ns() < until; progress_report(clock_ns()))
		leader_nap(Min(until - clock_ns(), NANOS_PER_SEC));
	return true;
}

static bool
run_round(void *state, const RoundPlan *plan, Measurement *by_side)
{
	LocalExperiment *experiment = state;

	progress_expect_end(experiment->plan.expected_end);
	run_local_round(&(LocalSides){experiment->sides, experiment->side_count, plan->row->workers},
					plan, by_side, experiment->per_worker);
	return true;
}

/* Any failure is an error, so on return every row is complete. */
void
run_local_experiment(LocalExperiment *experiment)
{
	Experiment *plan = &experiment->plan;

	calibrate_sides(experiment->sides, experiment->side_count);
	check_worker_counts(&experiment->counts, experiment->sides, experiment->side_count);
	plan->row_count = experiment->counts.count;
	plan->rows = palloc(plan->row_count * sizeof(Row));
	for (int i = 0; i < plan->row_count; i++)
		plan->rows[i] = (Row){.workers = experiment->counts.workers[i],
							  .side_count = experiment->side_count,
							  .paired = experiment->paired};

	if (plan->rules.time_limit_ns > 0 && plan->rules.time_limit_ns < least_length_ns(plan))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("time_limit is too short: these rows need at least %.1f s",
					   (double) least_length_ns(plan) / NANOS_PER_SEC + 0.05));
	progress_begin();
	(void) run_experiment(plan, &(Runner){now, pause_between_rounds, run_round, experiment});
}
