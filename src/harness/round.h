/*
 * round.h
 *	  One set of fresh workers on a fresh segment, working through slices.
 */
#ifndef HARNESS_ROUND_H
#define HARNESS_ROUND_H

#include "harness/segment.h"

/* The sum of some slices of one side. */
typedef struct Totals
{
	int64 elapsed_ns;
	Tally tally;
	int64 per_worker[MAX_WORKERS];
	WaitCounts waits;
	bool starved;
} Totals;

/* A stretch of time in which all workers run one side. */
typedef struct Slice
{
	int side;
	int64 settle_ns;
	int64 measure_ns;
	bool warm_up; /* left out of the totals */
} Slice;

typedef struct RoundPlan
{
	const Side *sides;
	int side_count;
	int workers;
	const Slice *slices;
	int slice_count;
	uint64 seed;
	int64 *page_size; /* if not NULL, receives that of the lock's page, or -1 */
} RoundPlan;

extern void run_round(const RoundPlan *plan, Totals *totals_by_side);
extern int64 time_messages(const Side *side, int workers, int64 messages, bool verify);
extern int count_worker_slots(int wanted);
extern void add_tally(Tally *sum, const Tally *more);

#endif /* HARNESS_ROUND_H */
