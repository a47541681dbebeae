/*
 * experiment.h
 *	  Measuring some sides at one worker count.
 */
#ifndef ANALYSIS_EXPERIMENT_H
#define ANALYSIS_EXPERIMENT_H

#include "analysis/schedule.h"
#include "analysis/warnings.h"
#include "harness/round.h"

#define MAX_ROUNDS 10000

typedef struct Experiment
{
	Side *sides;
	int side_count;
	int workers;
	int64 side_ns; /* measuring time for each side */
	int rounds; /* 0 to have it chosen */
	uint64 seed;
	double machine_loops_per_us; /* set by calibrate_sides() */
} Experiment;

typedef struct SideOutcome
{
	Totals totals; /* per_worker is that of the last round */
	double *rates; /* per second, for each round */
	double fairness; /* the mean over rounds */
	Warnings warnings;
} SideOutcome;

typedef struct Outcome
{
	Schedule schedule;
	int64 page_size;
	SideOutcome *sides;
} Outcome;

extern void calibrate_sides(Experiment *experiment);
extern Outcome run_once(const Experiment *experiment);
extern Outcome run_interleaved(const Experiment *experiment);

#endif /* ANALYSIS_EXPERIMENT_H */
