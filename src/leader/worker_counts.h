/*
 * worker_counts.h
 *	  The worker counts of one call, each of which gets a row.
 */
#ifndef LEADER_WORKER_COUNTS_H
#define LEADER_WORKER_COUNTS_H

#include "common/warnings.h"
#include "operations/side.h"

#define MAX_WORKER_COUNTS 1024

typedef struct WorkerCounts
{
	int count;
	int workers[MAX_WORKER_COUNTS];
	Warnings warnings; /* for every row */
} WorkerCounts;

extern void choose_worker_counts(WorkerCounts *counts);
extern void choose_one_worker_count(WorkerCounts *counts);
extern void require_worker_slots(const WorkerCounts *counts);
extern void check_worker_counts(const WorkerCounts *counts, const Side *sides, int side_count);

#endif /* LEADER_WORKER_COUNTS_H */
