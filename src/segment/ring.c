/*
 * ring.c
 *	  Joining the ring of queues.
 */
#include "postgres.h"

#include "storage/proc.h"

#include "segment/ring.h"

/*
 * Joins every ring in the segment.  Workers have positions from 0, and the
 * leader comes after them.  The result is indexed by each ring's first side.
 */
RingMember *
ring_join(Segment *segment, dsm_segment *mapping, int position)
{
	RingMember *rings = palloc0(segment->side_count * sizeof(RingMember));

	for (int side = 0; side < segment->side_count; side++)
	{
		shm_mq *in;
		shm_mq *out;

		if (segment_ring_owner(segment, side) != side)
			continue;
		in = segment_queue(segment, side, position);
		out = segment_queue(segment, side, (position + 1) % (segment->workers + 1));
		shm_mq_set_receiver(in, MyProc);
		shm_mq_set_sender(out, MyProc);
		rings[side].in = shm_mq_attach(in, mapping, NULL);
		rings[side].out = shm_mq_attach(out, mapping, NULL);
	}
	return rings;
}

/* NULL if the side has no ring. */
RingMember *
ring_for_side(RingMember *rings, Segment *segment, int side)
{
	int owner = segment_ring_owner(segment, side);

	if (owner < 0)
		return NULL;
	rings[owner].batch = segment->sides[side].batch;
	return &rings[owner];
}
