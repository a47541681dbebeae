/*
 * ring.c
 *	  The calling backend's part in a ring.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/memutils.h"

#include "launch/launcher.h"
#include "launch/watchdog.h"
#include "platform/alarm.h"
#include "ring/queues.h"
#include "ring/ring.h"

/* A ring passes so many messages on, and copies so many bytes, in some tens of milliseconds. */
#define MOST_UNLISTED_HOPS 10000
#define MOST_UNLISTED_BYTES (1024 * 1024)

typedef struct Run
{
	const Ring *ring;
	Workers workers;
	Watchdog *watchdog;
	bool has_starved;
	RingMember *queues; /* the caller's own */
} Run;

/* A timer sets this, and our latch, so that the loops need neither a clock nor a timeout. */
static volatile sig_atomic_t is_time_to_look;

static void
note_time_to_look(void)
{
	is_time_to_look = true;
}

/* Raises the error of any worker that has failed or is stuck, and lets one that starves through. */
static void
look_at_workers(Run *run)
{
	is_time_to_look = false;
	CHECK_FOR_INTERRUPTS();
	check_workers(&run->workers);
	run->has_starved |= watchdog_look(run->watchdog, clock_ns());
	alarm_set((int) Max(watchdog_period_ns(run->watchdog) / NANOS_PER_MS, 1), note_time_to_look);
}

static ALWAYS_INLINE bool
receive_message(const Run *run, int number)
{
	Size size;
	void *message;

	if (shm_mq_receive(run->queues->in, &size, &message, true) != SHM_MQ_SUCCESS)
		return false;
	if (run->ring->verifies)
		verify_message(number, run->ring->message, run->queues->message.len, message, size);
	return true;
}

/*
 * The caller never blocks inside a queue.  With the ring full it could then deadlock, sending to
 * a worker that waits to send to us.  And it must stay free to look at the workers.
 */
static void
keep_ring_full(Run *run)
{
	const int messages = run->ring->messages;
	int sent = 0;
	int received = 0;

	while (received < messages)
	{
		bool has_sent = sent < messages && ring_send_now(run->queues, true) == SHM_MQ_SUCCESS;

		sent += has_sent;
		if (receive_message(run, received + 1))
			received++;
		else if (!has_sent)
			await_queues();
		if (unlikely(is_time_to_look))
			look_at_workers(run);
	}
}

static ALWAYS_INLINE void
wait_and_watch(Run *run)
{
	if (unlikely(is_time_to_look))
		look_at_workers(run);
	else
		await_queues();
}

/* A message that we have only just sent cannot be back yet, so we wait before we first try to receive it. */
static void
send_one_at_a_time(Run *run)
{
	for (int received = 0; received < run->ring->messages; received++)
	{
		while (ring_send_now(run->queues, true) != SHM_MQ_SUCCESS)
			wait_and_watch(run);
		do
			wait_and_watch(run);
		while (!receive_message(run, received + 1));
	}
}

/* The segment has one side: a cell with the lock and its counter, and the queues. */
static void
set_up(Run *run)
{
	const Ring *ring = run->ring;
	int64 hops = (int64) ring->messages * ring->workers;
	SegmentPlan plan = {ring->workers, .side_count = 1, .names = {ring->lock.name},
						.memory = {{CELL_SIZE(0), .node = -1, .queue_size = ring->queue_size}}};
	Segment *segment = run->workers.segment = segment_create(&plan, &run->workers.mapping);

	segment->unlisted =
		hops <= MOST_UNLISTED_HOPS && hops * strlen(ring->message) <= MOST_UNLISTED_BYTES;
	segment->locks = (SharedLocks){ring->lock.kind_number, segment->sides[0].common_offset, 1};
	ring->lock.kind->init(segment_part(segment, segment->locks.offset));

	/* The whole run is one slice, which has no length and which we end ourselves. */
	window_open(&segment->window, 1, &(OwnSlice){0});
	run->watchdog = watchdog_create(segment);
	run->queues = ring_join(segment, run->workers.mapping, 0, ring->workers);
	run->queues->message = (shm_mq_iovec){ring->message, strlen(ring->message)};
}

static void
check_counter(const Run *run)
{
	const Ring *ring = run->ring;
	Segment *segment = run->workers.segment;
	const Counter *counter = segment_part(segment, segment->locks.offset + COUNTER_OFFSET(true));

	if (!(ring->lock.kind->traits & LOCK_WRITES_NOTHING))
		require_all_updates(ring->lock.name, (int64) ring->messages * ring->workers,
							(int64) counter->finished);
}

static int64
run_workers(Run *run)
{
	int64 began_at;
	int64 elapsed_ns;

	launch_workers(&run->workers, "test_spinlock_contention_ring_worker");
	require_all_launched(&run->workers);
	await_workers_ready(&run->workers);
	look_at_workers(run);

	began_at = clock_ns();
	(run->ring->is_pipelined ? keep_ring_full : send_one_at_a_time)(run);
	elapsed_ns = clock_ns() - began_at;

	alarm_cancel();
	check_counter(run);

	/* The workers wait inside their queues.  Each leaves as its sender detaches, and so tells the next. */
	window_close(&run->workers.segment->window, PHASE_FINISHED);
	shm_mq_detach(run->queues->out);
	dismiss_workers(&run->workers);
	return elapsed_ns;
}

static void
end_early(int code, Datum run)
{
	alarm_cancel();
	(void) abort_workers(&((Run *) DatumGetPointer(run))->workers);
}

int64
time_ring(const Ring *ring)
{
	/* The segment's detach callbacks use the queues' handles, after an abort has freed the executor's memory. */
	MemoryContext memory =
		AllocSetContextCreate(CurTransactionContext, "ring", ALLOCSET_DEFAULT_SIZES);
	MemoryContext callers = MemoryContextSwitchTo(memory);
	Run run = {ring};
	int64 elapsed_ns;

	set_up(&run);
	PG_ENSURE_ERROR_CLEANUP(end_early, PointerGetDatum(&run));
	{
		elapsed_ns = run_workers(&run);
	}
	PG_END_ENSURE_ERROR_CLEANUP(end_early, PointerGetDatum(&run));
	dsm_detach(run.workers.mapping);
	MemoryContextSwitchTo(callers);
	MemoryContextDelete(memory);
	if (run.has_starved)
		ereport(WARNING, errmsg("a worker starved, and the time includes letting it through"));
	return elapsed_ns;
}
