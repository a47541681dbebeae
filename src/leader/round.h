/*
 * round.h
 *	  One set of fresh workers on a fresh segment, working through slices.
 */
#ifndef LEADER_ROUND_H
#define LEADER_ROUND_H

#include "common/experiment.h"
#include "segment/segment.h"

/* The sides of a row, all of them locks in this server. */
typedef struct LockSides
{
	const Side *sides;
	int count;
	int workers;
} LockSides;

extern void run_lock_round(const LockSides *locks, const RoundPlan *plan, Measurement *by_side,
						   int64 *per_worker);
extern int64 time_messages(const Side *side, int workers, int64 messages, bool verify);
extern int count_worker_slots(int wanted);

#endif /* LEADER_ROUND_H */
