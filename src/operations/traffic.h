/*
 * traffic.h
 *	  The leader's part in a ring: it sends every message and gets it back.
 */
#ifndef OPERATIONS_TRAFFIC_H
#define OPERATIONS_TRAFFIC_H

#include "operations/operation.h"
#include "ring/queues.h"

/* Sides with queues of one size share a ring, which a process may join only once. */
static inline int
first_side_in_ring(const Participant *me)
{
	int first = 0;

	while (me->segment->sides[first].queues_offset != me->shared->queues_offset)
		first++;
	return first;
}

extern bool lead_traffic(Participant *leader, int milliseconds);
extern void describe_traffic(const Participant *leader, Measurement *measurement,
							 TrialFacts *facts);

#endif /* OPERATIONS_TRAFFIC_H */
