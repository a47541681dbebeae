/*
 * ring.c
 *	  Joining the ring, and the leader's part in it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/proc.h"

#include "harness/alarm.h"
#include "harness/ring.h"

static volatile sig_atomic_t time_is_up;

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

bool
ring_is_empty(const RingTraffic *traffic)
{
	return traffic->received == traffic->limit;
}

static void
note_time_is_up(void)
{
	time_is_up = true;
}

static void
verify_message(const RingMember *ring, const RingTraffic *traffic)
{
	if (ring->message_size != traffic->message_size ||
		memcmp(ring->message, traffic->message, ring->message_size) != 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("message %lld came back changed", (long long) traffic->received),
				errdetail("It left with %zu bytes and returned with %zu.", traffic->message_size,
						  ring->message_size));
}

/* Lowers the limit as far as a half-sent message or batch allows. */
static void
stop_sending(const RingMember *ring, RingTraffic *traffic)
{
	int64 owed = ring->unflushed > 0 || traffic->sending ? ring->batch - ring->unflushed : 0;

	traffic->limit = Min(traffic->limit, traffic->sent + owed);
}

/*
 * Sends and receives until the time is up, the phase changes, or all messages
 * are back.  The first one back shows that every worker is at work.
 */
void
ring_drive(RingMember *ring, RingTraffic *traffic, Window *window, int milliseconds)
{
	static uint32 queue_event = 0;
	uint32 control = pg_atomic_read_u32(&window->control);

	if (queue_event == 0)
		queue_event = named_wait_event("SpinlockContentionQueue");
	if (CONTROL_PHASE(control) >= PHASE_DRAIN)
		stop_sending(ring, traffic);
	time_is_up = false;
	alarm_set(milliseconds, note_time_is_up);

	while (!ring_is_empty(traffic) && !time_is_up &&
		   pg_atomic_read_u32(&window->control) == control)
	{
		shm_mq_result sent = SHM_MQ_WOULD_BLOCK;
		shm_mq_result received;

		if (traffic->sent < traffic->limit &&
			traffic->sent - traffic->received < traffic->most_in_flight)
		{
			sent = ring_try_send(ring, traffic->message, traffic->message_size);
			traffic->sending = sent != SHM_MQ_SUCCESS;
			traffic->sent += sent == SHM_MQ_SUCCESS;
		}

		received = shm_mq_receive(ring->in, &ring->message_size, &ring->message, true);
		if (received == SHM_MQ_SUCCESS)
		{
			if (++traffic->received == 1)
				window_advance(window, PHASE_GATHER);
			if (traffic->verify)
				verify_message(ring, traffic);
		}
		else if (received == SHM_MQ_DETACHED || sent == SHM_MQ_DETACHED)
		{
			traffic->broken = true;
			break;
		}
		else if (sent != SHM_MQ_SUCCESS || traffic->most_in_flight == 1)
		{
			(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, queue_event);
			ResetLatch(MyLatch);
		}
		CHECK_FOR_INTERRUPTS();
	}
	alarm_cancel();
}
