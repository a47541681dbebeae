/*
 * experiment.h
 *	  The scheduler: which row gets the next round, and what that round is.
 */
#ifndef COMMON_EXPERIMENT_H
#define COMMON_EXPERIMENT_H

#include "common/row.h"

/* What the user asked for.  0 stands for "not given". */
typedef struct Rules
{
	int64 side_ns; /* measuring time for each side of every row */
	int rounds; /* of every row */
	int64 time_limit_ns; /* for all rows, with start-up but without pauses */
	double precision_pct; /* a row is done once its half-width is within this */
	int64 spread_ns; /* pause between rounds, so that they cover this long */
	bool unbroken; /* each row is one slice, with no trial */
	double confidence; /* for each row */
	uint64 seed;
} Rules;

/* One round, for a Runner to carry out. */
typedef struct RoundPlan
{
	const Row *row;
	bool trial; /* time the waits, whatever the workload says */
	bool first; /* of the row's measured rounds: also read what never changes */
	int instance;
	uint64 seed;
	Slice *slices;
	int slice_count;

	/*
	 * For each side, a count of operations that rises with those measured so
	 * far.  With it, periodic stalls carry on where the last round left off.
	 */
	int64 operations_before[MAX_SIDES];
} RoundPlan;

/* The scheduler's only contact with the world.  False ends the experiment. */
typedef struct Runner
{
	int64 (*now)(void *state);
	bool (*pause)(void *state, int64 nanoseconds);
	bool (*run_round)(void *state, const RoundPlan *plan, Measurement *by_side);
	void *state;
} Runner;

typedef struct Experiment
{
	Rules rules; /* with side_ns or time_limit_ns, or both */
	Row *rows;
	int row_count;

	/* The scheduler's own, which may be read to show progress. */
	int64 began_at;
	int64 paused_ns;
	int64 expected_end;
} Experiment;

/* These are estimates, for before anything has run. */
extern int64 busy_length_ns(const Experiment *experiment);
extern int64 expected_length_ns(const Experiment *experiment);
extern int64 least_length_ns(const Experiment *experiment);

/* Returns false if the runner ended it; the rows then hold what was measured. */
extern bool run_experiment(Experiment *experiment, const Runner *runner);

extern int64 measured_period_ns(const Experiment *experiment);

#endif /* COMMON_EXPERIMENT_H */
