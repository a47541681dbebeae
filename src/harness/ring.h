/*
 * ring.h
 *	  The ring of queues through the leader and every worker.
 */
#ifndef HARNESS_RING_H
#define HARNESS_RING_H

#include "compat.h"
#include "harness/segment.h"

/* One process's two queues. */
typedef struct RingMember
{
	shm_mq_handle *in;
	shm_mq_handle *out;
	void *message; /* the last one received */
	Size message_size;
	int batch;
	int unflushed;
	void (*wait)(void); /* a worker's way to wait for either queue */
} RingMember;

/* The leader's messages in one slice. */
typedef struct RingTraffic
{
	const char *message;
	Size message_size;
	bool verify;
	int64 most_in_flight;
	int64 limit; /* send no more than this many in all */
	int64 sent;
	int64 received;
	bool sending; /* a message may be partly sent */
	bool broken; /* a worker has left */
} RingTraffic;

extern RingMember *ring_join(Segment *segment, dsm_segment *mapping, int position);
extern RingMember *ring_for_side(RingMember *rings, Segment *segment, int side);
extern void ring_drive(RingMember *ring, RingTraffic *traffic, Window *window, int milliseconds);
extern bool ring_is_empty(const RingTraffic *traffic);

/*
 * Every member flushes the same messages and the leader sends only whole
 * batches, so no batch's tail is ever left in a queue.
 */
static ALWAYS_INLINE shm_mq_result
ring_try_send(RingMember *ring, const void *message, Size size)
{
	bool flush = ring->unflushed + 1 == ring->batch;
	shm_mq_result result = queue_try_send(ring->out, size, message, flush);

	if (likely(result == SHM_MQ_SUCCESS))
		ring->unflushed = flush ? 0 : ring->unflushed + 1;
	return result;
}

/*
 * For workers.  If there is no message, waits once and returns false.  A
 * detached queue counts as empty or full: its owner has aborted the run.
 */
static ALWAYS_INLINE bool
ring_receive(RingMember *ring)
{
	if (likely(shm_mq_receive(ring->in, &ring->message_size, &ring->message, true) ==
			   SHM_MQ_SUCCESS))
		return true;
	ring->wait();
	return false;
}

static ALWAYS_INLINE void
ring_send(RingMember *ring)
{
	while (unlikely(ring_try_send(ring, ring->message, ring->message_size) != SHM_MQ_SUCCESS))
		ring->wait();
}

#endif /* HARNESS_RING_H */
