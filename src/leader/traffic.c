/*
 * traffic.c
 *	  The leader's part in a ring: it sends every message and gets it back.
 *
 * A slice ends with an empty ring.  Once it drains we send nothing until every
 * worker has left the timed loop, as from then on they flush whatever they get.
 * One last message then pushes the tails of all batches before it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "leader/traffic.h"
#include "platform/alarm.h"

static volatile sig_atomic_t time_is_up;

Traffic
new_traffic(RingMember *ring, const Workload *workload)
{
	return (Traffic){
		.ring = ring,
		.message = workload->message,
		.message_size = ring != NULL ? strlen(workload->message) : 0,
		.verify = true,
		.allowed_in_flight = workload->pattern == PATTERN_RING ? 1 : PG_INT64_MAX,
		.limit = ring != NULL ? PG_INT64_MAX : 0,
	};
}

bool
traffic_is_done(const Traffic *traffic)
{
	return traffic->received == traffic->limit;
}

static void
note_time_is_up(void)
{
	time_is_up = true;
}

static void
verify_message(const Traffic *traffic)
{
	const RingMember *ring = traffic->ring;

	if (ring->message_size != traffic->message_size ||
		memcmp(ring->message, traffic->message, ring->message_size) != 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("message %lld came back changed", (long long) traffic->received),
				errdetail("It left with %zu bytes and returned with %zu.", traffic->message_size,
						  ring->message_size));
}

static bool
all_drained(Segment *segment)
{
	return pg_atomic_read_u32(&segment->drained) == (uint32) segment->workers;
}

/*
 * Sends and receives until the time is up, the phase changes, or all messages
 * are back.  The first one back shows that every worker is at work.
 *
 * Sends and receives alternate one by one.  Bursts of either are slower with few
 * workers, probably as queues then run empty or full and their owners sleep.
 */
void
drive_traffic(Traffic *traffic, Segment *segment, int milliseconds)
{
	static uint32 queue_event = 0;
	RingMember *ring = traffic->ring;
	Window *window = &segment->window;
	uint32 control = pg_atomic_read_u32(&window->control);
	bool draining = CONTROL_PHASE(control) >= PHASE_DRAIN;
	bool hurry = draining || CONTROL_PHASE(control) == PHASE_GATHER;
	bool holding_back = draining && !all_drained(segment);

	if (queue_event == 0)
		queue_event = named_wait_event("SpinlockContentionQueue");
	if (draining)
		traffic->limit = Min(traffic->limit, traffic->sent + 1);
	time_is_up = false;
	alarm_set(milliseconds, note_time_is_up);

	while (!traffic_is_done(traffic) && !time_is_up &&
		   pg_atomic_read_u32(&window->control) == control)
	{
		shm_mq_result sent = SHM_MQ_WOULD_BLOCK;
		shm_mq_result received;

		if (unlikely(holding_back))
			holding_back = !all_drained(segment);
		if (!holding_back && traffic->sent < traffic->limit &&
			traffic->sent - traffic->received < traffic->allowed_in_flight)
		{
			sent = ring_try_send(ring, traffic->message, traffic->message_size, hurry);
			traffic->sent += sent == SHM_MQ_SUCCESS;
			traffic->queue_filled |= sent == SHM_MQ_WOULD_BLOCK && !draining;
		}

		received = shm_mq_receive(ring->in, &ring->message_size, &ring->message, true);
		if (received == SHM_MQ_SUCCESS)
		{
			if (++traffic->received == 1)
				window_advance(window, PHASE_GATHER);
			if (traffic->verify)
				verify_message(traffic);
		}
		else if (received == SHM_MQ_DETACHED || sent == SHM_MQ_DETACHED)
		{
			traffic->broken = true;
			break;
		}
		else if (sent != SHM_MQ_SUCCESS || traffic->allowed_in_flight == 1)
		{
			(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, queue_event);
			ResetLatch(MyLatch);
		}
		CHECK_FOR_INTERRUPTS();
	}
	alarm_cancel();
	traffic->most_in_flight = Max(traffic->most_in_flight, traffic->sent - traffic->received);
}
