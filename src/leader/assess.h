/*
 * assess.h
 *	  From the leader's records of a round to a measurement for each side.
 */
#ifndef LEADER_ASSESS_H
#define LEADER_ASSESS_H

#include "leader/leader.h"

/* What holds for all sides of a round. */
typedef struct RoundFacts
{
	bool trial;
	bool first;
	bool timetabled;
	Tally metered;
	bool throttled;
	int64 page_size;
} RoundFacts;

/* The measurements' waits and events point into the round's memory. */
extern void assess_sides(Leader *leader, const RoundFacts *facts, Measurement *by_side);

#endif /* LEADER_ASSESS_H */
