/*
 * ring.c
 *	  Joining the ring of queues.
 */
#include "postgres.h"

#include "storage/proc.h"

#include "segment/ring.h"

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
	return ring;
}
