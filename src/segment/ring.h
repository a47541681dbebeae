/*
 * ring.h
 *	  The ring of queues through the leader and every worker.
 */
#ifndef SEGMENT_RING_H
#define SEGMENT_RING_H

#include "compat.h"
#include "segment/segment.h"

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

extern RingMember *ring_join(Segment *segment, dsm_segment *mapping, int position);
extern RingMember *ring_for_side(RingMember *rings, Segment *segment, int side);

/*
 * Flushes once in a batch.  A batch's tail can stay unseen in a queue for ever,
 * so members set "hurry" while a slice begins and ends.
 */
static ALWAYS_INLINE shm_mq_result
ring_try_send(RingMember *ring, const void *message, Size size, bool hurry)
{
	bool flush = hurry || ring->unflushed + 1 >= ring->batch;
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
ring_send(RingMember *ring, bool hurry)
{
	while (
		unlikely(ring_try_send(ring, ring->message, ring->message_size, hurry) != SHM_MQ_SUCCESS))
		ring->wait();
}

#endif /* SEGMENT_RING_H */
