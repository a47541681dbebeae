/*
 * traffic.h
 *	  The leader's part in a ring: it sends every message and gets it back.
 */
#ifndef LEADER_TRAFFIC_H
#define LEADER_TRAFFIC_H

#include "segment/ring.h"

/* The messages of one slice. */
typedef struct Traffic
{
	RingMember *ring; /* NULL if the side has none */
	const char *message;
	Size message_size;
	bool verify;
	int64 allowed_in_flight;
	int64 limit; /* send no more than this many in all */
	int64 sent;
	int64 received;
	bool broken; /* a worker has left */

	/* For a trial, from the time before the slice drains. */
	bool queue_filled;
	int64 most_in_flight;
} Traffic;

extern Traffic new_traffic(RingMember *ring, const Workload *workload);
extern bool traffic_is_done(const Traffic *traffic);
extern void drive_traffic(Traffic *traffic, Segment *segment, int milliseconds);

#endif /* LEADER_TRAFFIC_H */
