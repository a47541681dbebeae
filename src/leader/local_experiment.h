/*
 * local_experiment.h
 *	  Runs the scheduler's rounds on locks and paths in this server.
 */
#ifndef LEADER_LOCAL_EXPERIMENT_H
#define LEADER_LOCAL_EXPERIMENT_H

#include "leader/round.h"
#include "leader/worker_counts.h"

typedef struct LocalExperiment
{
	Side sides[MAX_SIDES];
	int side_count;
	bool paired;
	WorkerCounts counts; /* each gets a row */
	Experiment plan; /* the caller sets only its rules */
	int64 per_worker[MAX_WORKERS]; /* of side 0, in the last round */
} LocalExperiment;

extern void run_local_experiment(LocalExperiment *experiment);

#endif /* LEADER_LOCAL_EXPERIMENT_H */
