/*
 * traffic.c
 *	  The leader's part in a ring that is timed in slices: it sends every message and gets it back.
 *
 * A slice ends with an empty ring.  Once it drains we send one last message, which
 * wakes each worker, and pushes the tails of all batches before it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "operations/traffic.h"
#include "platform/alarm.h"
#include "platform/usage.h"

/* The leader's state for one side. */
typedef struct Traffic
{
	RingMember *ring;
	const char *message;
	Size message_size;
	bool pipelined;

	/* Of the slice that is under way. */
	int slice_number;
	int64 limit; /* send no more than this many in all */
	bool is_closing; /* the limit counts the last message */
	int64 sent;
	int64 begun; /* up to the latest that did not fit at once */
	int64 received;
	int64 ready_before_ns;

	/* Over the side's measured slices. */
	int64 ready_ns;
	bool queue_filled;
	int64 most_in_flight;
} Traffic;

static volatile sig_atomic_t time_is_up;

static Traffic *
traffic_of(Participant *leader)
{
	const Workload *workload = &leader->side->workload;
	Participant *first = leader - leader->side_number + first_side_in_ring(leader);
	Traffic *traffic = leader->state;

	if (traffic != NULL)
		return traffic;
	leader->state = traffic = palloc(sizeof(Traffic));
	*traffic = (Traffic){
		.ring = first == leader
			? ring_join(leader->segment, leader->mapping, leader->side_number, leader->number)
			: traffic_of(first)->ring,
		.message = workload->message,
		.message_size = leader->shared->message_size,
		.pipelined = workload->pattern == PATTERN_PIPELINED,
	};
	return traffic;
}

static bool
traffic_is_done(const Traffic *traffic)
{
	return traffic->received == traffic->limit;
}

static void
note_time_is_up(void)
{
	time_is_up = true;
}

/* A slice's last message includes the string's zero byte, so that workers know it by its size. */
static ALWAYS_INLINE Size
size_of_message(const Traffic *traffic, int64 number, bool closing)
{
	return traffic->message_size + (closing && number == traffic->limit);
}

/*
 * Sends and receives until the time is up, the phase changes, or all messages
 * are back.  The first one back shows that every worker is at work.  A worker
 * that leaves aborts the round, which changes the phase.
 *
 * Sends and receives alternate one by one.  Bursts of either are slower with few
 * workers, probably as queues then run empty or full and their owners sleep.
 */
static ALWAYS_INLINE void
exchange_messages(Traffic *traffic, Window *window, uint32 control, bool closing)
{
	RingMember *ring = traffic->ring;
	bool hurry = closing || CONTROL_PHASE(control) == PHASE_GATHER;

	while (!traffic_is_done(traffic) && !time_is_up && read_control(&window->control) == control)
	{
		bool may_send_more = false;
		void *message;
		Size size;

		if (traffic->sent < traffic->limit &&
			(traffic->pipelined || traffic->sent == traffic->received))
		{
			if (closing)
				ring->message.len = size_of_message(traffic, traffic->sent + 1, closing);
			if (likely(ring_send(ring, true, hurry) == SHM_MQ_SUCCESS))
			{
				traffic->sent++;
				may_send_more = traffic->pipelined;
			}
			else if (!closing)
			{
				traffic->queue_filled = true;
				traffic->begun = traffic->sent + 1;
			}
		}

		if (shm_mq_receive(ring->in, &size, &message, true) == SHM_MQ_SUCCESS)
		{
			if (unlikely(++traffic->received == 1))
				window_advance(window, PHASE_GATHER);
			verify_message(traffic->received, traffic->message,
						   size_of_message(traffic, traffic->received, closing), message, size);
		}
		else if (!may_send_more)
			await_queues();
	}
}

static void
drive_traffic(Traffic *traffic, Window *window, int milliseconds)
{
	uint32 control = pg_atomic_read_u32(&window->control);

	/* A message that did not fit may be half sent, so it must go before the last. */
	if (CONTROL_PHASE(control) >= PHASE_DRAIN && !traffic->is_closing)
	{
		traffic->is_closing = true;
		traffic->limit = Max(traffic->sent, traffic->begun) + 1;
	}
	time_is_up = false;
	alarm_set(milliseconds, note_time_is_up);
	if (traffic->is_closing)
		exchange_messages(traffic, window, control, true);
	else
		exchange_messages(traffic, window, control, false);
	alarm_cancel();
	CHECK_FOR_INTERRUPTS();
	traffic->most_in_flight = Max(traffic->most_in_flight, traffic->sent - traffic->received);
}

static void
begin_traffic(Traffic *traffic, const Participant *leader)
{
	Window *window = &leader->segment->window;

	traffic->slice_number = window_slice_number(window);
	traffic->limit = PG_INT64_MAX;
	traffic->begun = traffic->sent = traffic->received = 0;
	traffic->is_closing = false;
	traffic->ring->message = (shm_mq_iovec){traffic->message, traffic->message_size};
	traffic->ring->batch = leader->side->workload.batch;
	traffic->ready_before_ns = own_ready_ns();
}

bool
lead_traffic(Participant *leader, int milliseconds)
{
	Traffic *traffic = traffic_of(leader);
	Window *window = &leader->segment->window;

	if (traffic->slice_number != window_slice_number(window))
		begin_traffic(traffic, leader);
	drive_traffic(traffic, window, milliseconds);
	if (!traffic_is_done(traffic))
		return false;
	if (!window->slice.warm_up)
		traffic->ready_ns += own_ready_ns() - traffic->ready_before_ns;
	return true;
}

void
describe_traffic(const Participant *leader, Measurement *measurement, TrialFacts *facts)
{
	const Traffic *traffic = leader->state;

	facts->queue_filled = traffic->queue_filled;
	facts->most_in_flight = traffic->most_in_flight;

	/* In a ring, a neighbour that holds the leader up holds up everyone. */
	measurement->tally.ready_ns += traffic->ready_ns;
}
