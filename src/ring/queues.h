/*
 * queues.h
 *	  A process's two queues, in a ring through the leader (the calling backend) and every worker.
 */
#ifndef RING_QUEUES_H
#define RING_QUEUES_H

#include "compat.h"
#include "segment/segment.h"

/* One process's two queues. */
typedef struct RingMember
{
	shm_mq_handle *in;
	shm_mq_handle *out;
	shm_mq_iovec message; /* to send: for a worker, the last that it received */
	bool has_message; /* one that it has yet to send */
	int batch; /* these two are for a workload that flushes only now and then */
	int until_flush;
	volatile uint32 *progress; /* a worker's, for the watchdog */
} RingMember;

extern RingMember *ring_join(Segment *segment, dsm_segment *mapping, int side, int position);
extern void await_queues(void);
extern void report_changed_message(int64 number, Size sent_size, Size size);

static ALWAYS_INLINE void
verify_message(int64 number, const char *sent, Size sent_size, const void *message, Size size)
{
	if (unlikely(size != sent_size || memcmp(message, sent, size) != 0))
		report_changed_message(number, sent_size, size);
}

static ALWAYS_INLINE shm_mq_result
ring_send_now(RingMember *ring, bool nowait)
{
	return queue_send(ring->out, &ring->message, nowait, true);
}

/* Flushes once in a batch, or at once if told to hurry, as a batch's tail can stay unseen for ever. */
static ALWAYS_INLINE shm_mq_result
ring_send(RingMember *ring, bool nowait, bool hurry)
{
	bool flush = hurry || ring->until_flush <= 1;
	shm_mq_result result = queue_send(ring->out, &ring->message, nowait, flush);

	if (likely(!nowait || result == SHM_MQ_SUCCESS))
		ring->until_flush = flush ? ring->batch : ring->until_flush - 1;
	return result;
}

/*
 * For workers.  Waits inside the queue, which is the cheapest way, and which only a
 * message, an interrupt or a neighbour's exit can end.  Returns false after such an exit.
 */
static ALWAYS_INLINE bool
ring_receive(RingMember *ring)
{
	++*ring->progress;
	return shm_mq_receive(ring->in, &ring->message.len, (void **) &ring->message.data, false) ==
		SHM_MQ_SUCCESS;
}

/* A worker may have kept a message, if it was told to stop while it waited for that. */
static inline bool
ring_await_message(RingMember *ring)
{
	return ring->has_message = ring->has_message || ring_receive(ring);
}

/* For a worker that has just sent a message on.  Receives the next, unless none is left to do. */
static ALWAYS_INLINE bool
ring_goes_on(RingMember *ring, uint32 left)
{
	return ring->has_message = left > 0 && ring_receive(ring);
}

#endif /* RING_QUEUES_H */
