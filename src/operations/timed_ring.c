/*
 * timed_ring.c
 *	  The operation that receives a message, takes the lock, and sends the
 *	  message on.  It is the ring of ring/, timed in slices and with any workload.
 *
 * This file has the workers' part, and traffic.c the leader's.  While the ring
 * fills and empties, workers pass messages on without the lock.  With it, either
 * could take minutes, and the slice would miss its deadline.
 */
#include "postgres.h"

#include "launch/attach.h"
#include "operations/tight.h"
#include "operations/traffic.h"

static SideMemory
ring_memory(const Side *side)
{
	SideMemory memory = lock_memory(side);

	memory.queue_size = (Size) side->workload.queue_size;
	return memory;
}

/* A worker has one round in its life, so it can keep its rings here. */
static RingMember *rings[MAX_SIDES];

static void
join_ring(Participant *me)
{
	int first = first_side_in_ring(me);

	lock_join(me);
	if (rings[first] == NULL)
		rings[first] = ring_join(me->segment, me->mapping, first, me->number);
	rings[me->side_number] = rings[first];
}

static void
ring_enter_slice(Participant *me)
{
	lock_enter_slice(me);
	running_contender.ring = rings[me->side_number];
	running_contender.ring->batch = me->side->workload.batch;
}

static void
forward_unlocked(RingMember *ring)
{
	(void) ring_send_now(ring, false);
	ring->has_message = false;
}

/* If the phase has changed while we waited, we keep the message for the next call. */
static uint32
ring_repeat(Participant *me, uint32 stint)
{
	RingMember *ring = running_contender.ring;

	if (!ring_await_message(ring) || read_control(&me->segment->window.control) != me->control_seen)
		return 0;
	if (CONTROL_PHASE(me->control_seen) != PHASE_GATHER)
		return lock_repeat(me, stint);
	forward_unlocked(ring);
	return 0;
}

/* Passes on all that is left, up to the slice's last message, which is one byte longer. */
static void
ring_leave_slice(Participant *me)
{
	RingMember *ring = running_contender.ring;

	lock_leave_slice(me);
	do
	{
		attend();
		if (ring_await_message(ring))
			forward_unlocked(ring);
	} while (ring->message.len <= me->shared->message_size);
	ring->message.len = 0;
}

static void
ring_describe(const Participant *leader, Measurement *measurement, TrialFacts *facts)
{
	lock_describe(leader, measurement, facts);
	describe_traffic(leader, measurement, facts);
}

const Operation ring_operation = {
	.memory = ring_memory,
	.set_up = lock_set_up,
	.join = join_ring,
	.open_slice = lock_open_slice,
	.enter_slice = ring_enter_slice,
	.note_phase = lock_note_phase,
	.repeat = ring_repeat,
	.leave_slice = ring_leave_slice,
	.check = lock_check,
	.lead = lead_traffic,
	.describe = ring_describe,
};
