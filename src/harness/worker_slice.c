/*
 * worker_slice.c
 *	  A worker's part in each slice: runs the timed loop a budget at a time,
 *	  and in between keeps time, takes its tallies and serves interrupts.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/pmsignal.h"
#include "storage/spin.h"

#include "harness/worker.h"
#include "locks/tranche.h"
#include "platform/topology.h"

/* A budget should last between this and four times this. */
#define SHORTEST_BUDGET_NS (100 * NANOS_PER_US)
#define LARGEST_BUDGET (1 << 20)

/* What a worker keeps for each side from one of its slices to the next. */
typedef struct SideState
{
	Contender contender;
	TimedLoop loop;
	int server_spins_per_delay;
} SideState;

static Segment *segment;
static Window *window;
static WorkerSlot *slot;
static int my_number;
static SideState *sides;
static RingMember *rings;
static int64 measured_sleeps;
static uint32 gate_event;
static uint32 queue_event;

/* Every side runs from here, so that none has a better address. */
static Contender contender pg_attribute_aligned(PG_CACHE_LINE_SIZE);

static void
leave_if_over(void)
{
	if (window_phase(window) >= PHASE_FINISHED)
		proc_exit(0);
}

/* Only where no lock is held or queued for. */
static void
show_life(void)
{
	slot->pulse++;
	leave_if_over();
	if (unlikely(InterruptPending || slot->interrupted))
	{
		slot->interrupted = false;
		CHECK_FOR_INTERRUPTS();
	}
}

/* Without the leader nobody rescues a starved waiter, so we must not go on. */
static void
check_leader(int64 now)
{
	int64 silence = now - (int64) pg_atomic_read_u64(&segment->leader_seen_at);

	if (likely(silence < NANOS_PER_SEC / 2))
		return;
	if (!PostmasterIsAlive())
		proc_exit(1);
	if (silence > segment->patience_ns)
		ereport(ERROR, errcode(ERRCODE_OPERATOR_INTERVENTION),
				errmsg("the calling backend stopped responding"));
}

static void
await_gate(void)
{
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, 1000, gate_event);
	ResetLatch(MyLatch);
	show_life();
	check_leader(clock_ns());
}

/* With no timeout, which would cost time in every hop of a ring. */
static void
await_queue(void)
{
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, queue_event);
	ResetLatch(MyLatch);
	show_life();
}

/*
 * Fills and empties the ring.  Under the lock either could take minutes, and
 * the slice would miss its deadline.
 */
static void
forward_unlocked(void)
{
	if (ring_receive(contender.ring))
		ring_send(contender.ring);
	show_life();
}

/* A wait counts if it ends in the window or after it, wherever it began. */
static bool
after_wait(Contender *me, int sleeps, int64 began_at)
{
	Phase phase = window_phase(window);

	if (phase >= PHASE_MEASURE)
	{
		measured_sleeps += sleeps;
		if (began_at != 0)
			count_wait(segment_waits(segment, my_number), clock_ns() - began_at);
	}
	return phase >= PHASE_FINISHED;
}

/* True for the last worker to get here. */
static bool
arrive(pg_atomic_uint32 *arrivals)
{
	return pg_atomic_add_fetch_u32(arrivals, 1) == (uint32) segment->workers;
}

void
prepare_slices(Segment *round_segment, dsm_segment *mapping, int number)
{
	segment = round_segment;
	window = &segment->window;
	my_number = number;
	slot = segment_slot(segment, number);
	gate_event = named_wait_event("SpinlockContentionGate");
	queue_event = named_wait_event("SpinlockContentionQueue");
	rings = ring_join(segment, mapping, number);
	sides = palloc0(segment->side_count * sizeof(SideState));

	for (int i = 0; i < segment->side_count; i++)
	{
		const SharedSide *shared = &segment->sides[i];
		NamedLock lock = find_lock(shared->lock_name);
		Contender *me = &sides[i].contender;

		if (lock.kind->traits & LOCK_HIDES_WAITS)
			(void) cluster_tranche();
		contender_prepare(me, &shared->settings, lock.delay, segment->seed + number);
		me->waiter.number = number + 1;
		me->waiter.nodes = segment_nodes(segment);
		me->waiter.leave_if_told = leave_if_over;
		me->cells = segment_cell(segment, i, 0);
		me->control = &window->control;
		me->wait_number = &slot->wait_number;
		me->after_wait = after_wait;
		rings[i].wait = await_queue;
		sides[i].loop = lock.kind->loops[shared->queues_offset != 0][shared->settings.plain];
		sides[i].server_spins_per_delay = me->waiter.spins_per_delay;
	}
}

static Tally
tally_so_far(int64 acquisitions)
{
	return (Tally){
		.acquisitions = acquisitions, .contended = contender.contended, .usage = process_usage()};
}

static Tally
tally_since(Tally start, int64 acquisitions)
{
	Tally tally = tally_so_far(acquisitions);

	tally.acquisitions -= start.acquisitions;
	tally.contended -= start.contended;
	tally.sleeps = measured_sleeps;
	tally.usage.cpu_ns -= start.usage.cpu_ns;
	tally.usage.context_switches -= start.usage.context_switches;
	tally.usage.page_faults -= start.usage.page_faults;
	return tally;
}

/* Runs the timed loop until the slice drains, and reports into our slot. */
static void
contend(const SideState *state)
{
	Tally start = {0};
	bool gathering = true;
	bool measuring = false;
	int64 acquisitions = 0;
	int64 now = clock_ns();
	uint32 budget = 1;

	for (;;)
	{
		int64 before = now;
		uint32 made;

		contender.control_seen = pg_atomic_read_u32(&window->control);
		if (gathering && CONTROL_PHASE(contender.control_seen) > PHASE_GATHER)
		{
			/* What was learnt while others had yet to start takes seconds to unlearn. */
			contender.waiter.spins_per_delay = state->contender.waiter.spins_per_delay;
			set_spins_per_delay(state->server_spins_per_delay);
			gathering = false;
		}
		if (!measuring && CONTROL_PHASE(contender.control_seen) >= PHASE_MEASURE)
		{
			start = tally_so_far(acquisitions);
			measuring = true;
			budget = 1;
		}
		if (CONTROL_PHASE(contender.control_seen) >= PHASE_DRAIN)
			break;
		if (contender.control_seen & CONTROL_STAND_BACK)
		{
			await_gate();
			continue;
		}
		if (contender.ring != NULL && CONTROL_PHASE(contender.control_seen) == PHASE_GATHER)
		{
			forward_unlocked();
			continue;
		}

		made = state->loop(&contender, budget);
		acquisitions += made;
		if (measuring && made > 0 && !window->has_acquisition)
			window->has_acquisition = true;

		now = clock_ns();
		if (now - before > 4 * SHORTEST_BUDGET_NS)
			budget = Max(budget / 2, 1);
		else if (now - before < SHORTEST_BUDGET_NS && made == budget)
			budget = Min(budget * 2, LARGEST_BUDGET);
		window_keep_time(window, now);
		show_life();
		check_leader(now);
	}

	slot->measured = tally_since(start, acquisitions);
	slot->writes = acquisitions - contender.reads;
	slot->torn_reads = contender.torn_reads;
}

static void
work_slice(int side)
{
	SideState *state = &sides[side];

	if (!pin_to_cpu(slot->cpu))
		ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR),
				errmsg("could not pin to CPU %d: %m", slot->cpu));
	contender = state->contender;
	contender.ring = ring_for_side(rings, segment, side);
	contender.reads = contender.torn_reads = measured_sleeps = 0;
	set_spins_per_delay(state->server_spins_per_delay);

	/* In a ring, being ready is not yet being at work; the leader decides. */
	if (arrive(&segment->gathered))
	{
		if (contender.ring == NULL)
			window_advance(window, PHASE_GATHER);
		else
			SetLatch(segment->leader_latch);
	}
	contend(state);

	state->contender = contender;
	state->server_spins_per_delay = server_spins_per_delay();
	if (arrive(&segment->drained))
		SetLatch(segment->leader_latch);
}

/* Ends only by exiting. */
void
work_slices(void)
{
	uint32 slice = 0;

	if (arrive(&segment->ready))
		SetLatch(segment->leader_latch);
	for (;;)
	{
		uint32 control = pg_atomic_read_u32(&window->control);

		show_life();
		if (CONTROL_SLICE(control) != slice)
		{
			slice = CONTROL_SLICE(control);
			pg_read_barrier();
			work_slice(segment->current_side);
		}
		else if (contender.ring == NULL)
			await_gate();
		else
			forward_unlocked();
	}
}
