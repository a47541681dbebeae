/*
 * round.h
 *	  One set of fresh workers on a fresh segment, working through slices.
 */
#ifndef LEADER_ROUND_H
#define LEADER_ROUND_H

#include "common/experiment.h"
#include "operations/side.h"

/* The sides of a row, all of them in this server. */
typedef struct LocalSides
{
	const Side *sides;
	int count;
	int workers;
} LocalSides;

extern void run_local_round(const LocalSides *row, const RoundPlan *plan, Measurement *by_side,
							int64 *per_worker);
extern void run_traced_round(const LocalSides *row, int most_laps);
extern int count_worker_slots(int wanted);

#endif /* LEADER_ROUND_H */
