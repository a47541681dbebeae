/*
 * queues.c
 *	  Joining a ring of queues, and waiting in it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/proc.h"

#include "ring/queues.h"

/* Workers have positions from 0, and the leader comes after them. */
RingMember *
ring_join(Segment *segment, dsm_segment *mapping, int side, int position)
{
	RingMember *ring = palloc0(sizeof(RingMember));
	shm_mq *in = segment_queue(segment, side, position);
	shm_mq *out = segment_queue(segment, side, (position + 1) % (segment->workers + 1));

	shm_mq_set_receiver(in, MyProc);
	shm_mq_set_sender(out, MyProc);
	ring->in = shm_mq_attach(in, mapping, NULL);
	ring->out = shm_mq_attach(out, mapping, NULL);
	if (position < segment->workers)
		ring->progress = &segment_slot(segment, position)->progress;
	return ring;
}

/* The leader sleeps here until a neighbour has read or written, or a timer has fired. */
void
await_queues(void)
{
	static uint32 queue_event = 0;

	if (unlikely(queue_event == 0))
		queue_event = named_wait_event("SpinlockContentionQueue");
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, queue_event);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

void
report_changed_message(int64 number, Size sent_size, Size size)
{
	ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("message %lld came back changed", (long long) number),
			errdetail("It left with %zu bytes and returned with %zu.", sent_size, size));
}
