/*
 * slices.c
 *	  A worker's part in each slice: runs the timed loop a budget at a time,
 *	  and in between keeps time, takes its tallies and serves interrupts.
 *
 * segment/window.h describes the phases, and who writes what when.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/pmsignal.h"

#include "common/random.h"
#include "locks/tranche.h"
#include "platform/affinity.h"
#include "platform/usage.h"
#include "worker/worker.h"

/* A budget should last between this and four times this. */
#define SHORTEST_BUDGET_NS (100 * NANOS_PER_US)
#define LARGEST_BUDGET (1 << 20)

/* What a worker keeps for each side from one of its slices to the next. */
typedef struct SideState
{
	const LockKind *kind;
	Contender contender;
	TimedLoop loop;
	int server_spins_per_delay;

	/*
	 * Measured acquisitions count down to their stalls by themselves.  With one
	 * count for all, slices would fall into step with the stalls, and these
	 * would always or never land in the measured part.
	 */
	uint32 other_until_stall;
} SideState;

static SideState *sides;
static RingMember *rings;
static uint32 gate_event;
static uint32 queue_event;

/* These two are for after_wait(). */
static int64 budget_began_at;
static int64 measured_sleeps;

/* Every side runs from here, so that none has a better address. */
static Contender contender pg_attribute_aligned(CACHE_LINE);

static void
leave_if_over(void)
{
	if (window_phase(&my.segment->window) >= PHASE_FINISHED)
		proc_exit(0);
}

/* Only where no lock is held or queued for. */
static void
show_life(void)
{
	Assert(my.slot->wait_number % 2 == 0);
	my.slot->pulse++;
	leave_if_over();
	if (unlikely(InterruptPending || my.slot->interrupted))
	{
		my.slot->interrupted = false;
		CHECK_FOR_INTERRUPTS();
	}
}

/* Without the leader nobody rescues a starved waiter, so we must not go on. */
static void
check_leader(int64 now)
{
	int64 silence = now - (int64) pg_atomic_read_u64(&my.segment->leader_seen_at);

	if (likely(silence < NANOS_PER_SEC / 2))
		return;
	if (!PostmasterIsAlive())
		proc_exit(1);
	if (silence > my.segment->patience_ns)
		ereport(ERROR, errcode(ERRCODE_OPERATOR_INTERVENTION),
				errmsg("the calling backend stopped responding"));
}

/* Sleeps between slices, or while standing back. */
static void
await_gate(void)
{
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, 1000, gate_event);
	ResetLatch(MyLatch);
	show_life();
	check_leader(clock_ns());
}

/* This has no timeout, which would cost time in every hop of a ring. */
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
		ring_send(contender.ring, true);
	show_life();
}

/*
 * Counts the part of a wait that lay inside the measured window.  The lock does
 * not say when it slept, so its sleeps are shared out by time.
 */
static void
count_cut_wait(int sleeps, int64 began_at, bool timed)
{
	int64 now = clock_ns();
	int64 opened_at = window_began_at(&my.segment->window, PHASE_MEASURE);
	int64 closed_at = window_began_at(&my.segment->window, PHASE_DRAIN);
	int64 inside_ns = (closed_at != 0 ? Min(closed_at, now) : now) - Max(began_at, opened_at);

	if (opened_at == 0 || inside_ns <= 0)
		return;
	measured_sleeps += (int64) rint(sleeps * (double) inside_ns / (double) (now - began_at));
	if (timed)
	{
		WaitCounts *waits = segment_waits(my.segment, my.number);

		count_wait(waits, inside_ns);
		waits->longest_cut_ns = Max(waits->longest_cut_ns, inside_ns);
	}
}

/* Called with the lock held.  "began_at" is 0 unless waits are sampled. */
static bool
after_wait(Contender *me, int sleeps, int64 began_at)
{
	Phase phase = window_phase(&my.segment->window);

	if (phase == PHASE_MEASURE && CONTROL_PHASE(me->control_seen) == PHASE_MEASURE)
	{
		measured_sleeps += sleeps;
		if (began_at != 0)
			count_wait(segment_waits(my.segment, my.number), clock_ns() - began_at);
	}
	else if (phase >= PHASE_MEASURE)
		count_cut_wait(sleeps, began_at != 0 ? began_at : budget_began_at, began_at != 0);
	return phase >= PHASE_FINISHED;
}

/* Returns true for the last worker to get here. */
static bool
arrive(pg_atomic_uint32 *arrivals)
{
	uint32 arrived = pg_atomic_add_fetch_u32(arrivals, 1);

	Assert(arrived <= (uint32) my.segment->workers);
	return arrived == (uint32) my.segment->workers;
}

/* Each worker has a phase of its own, and carries on from its last round. */
static uint32
first_measured_stall(const SharedSide *shared)
{
	uint64 state = my.number;
	uint64 done =
		(uint64) shared->operations_before / my.segment->workers + random_next(&state) / 2;

	return shared->settings.stall_every - (uint32) (done % shared->settings.stall_every);
}

void
prepare_slices(dsm_segment *mapping)
{
	Segment *segment = my.segment;

	gate_event = named_wait_event("SpinlockContentionGate");
	queue_event = named_wait_event("SpinlockContentionQueue");
	rings = ring_join(segment, mapping, my.number);
	sides = palloc0(segment->side_count * sizeof(SideState));

	for (int i = 0; i < segment->side_count; i++)
	{
		const SharedSide *shared = &segment->sides[i];
		const LockKind *kind = numbered_kind(shared->kind_number);
		Contender *me = &sides[i].contender;

		if (kind->traits & LOCK_WAITS_IN_LWLOCK)
			(void) cluster_tranche();
		contender_prepare(me, &shared->settings, &spin_delays[shared->delay_number],
						  &shared->policy, segment->seed + my.number);
		me->waiter.number = my.number + 1;
		me->waiter.nodes = segment_nodes(segment);
		me->waiter.cpu_futexes = segment->cpu_futexes;
		me->waiter.leave_if_told = leave_if_over;
		me->cells = segment_cell(segment, i, 0);
		me->control = &segment->window.control;
		me->wait_number = &my.slot->wait_number;
		me->after_wait = after_wait;
		rings[i].wait = await_queue;
		sides[i].kind = kind;
		sides[i].loop = kind->loops[shared->queues_offset != 0][shared->settings.plain];
		sides[i].server_spins_per_delay =
			me->waiter.spins_fixed ? me->waiter.spins_per_delay : kind->first_spins;
		sides[i].other_until_stall = first_measured_stall(shared);
	}
}

/* Nobody reads the tallies of a fleeting round. */
static Tally
usage_so_far(void)
{
	return my.segment->fleeting ? (Tally){0} : own_usage();
}

/* Marks either end of the measured part, and returns the counts so far. */
static Tally
cross_window_edge(SideState *state, int64 acquisitions)
{
	Tally tally = usage_so_far();
	uint32 until_stall = contender.until_stall;

	contender.until_stall = state->other_until_stall;
	state->other_until_stall = until_stall;
	tally.operations = acquisitions;
	tally.contended = contender.contended;
	return tally;
}

static uint32
next_budget(uint32 budget, uint32 made, int64 took_ns)
{
	if (took_ns > 4 * SHORTEST_BUDGET_NS)
		return Max(budget / 2, 1);
	return took_ns < SHORTEST_BUDGET_NS && made == budget ? Min(budget * 2, LARGEST_BUDGET)
														  : budget;
}

/* Runs the timed loop until the slice drains, and reports into our slot. */
static void
contend(SideState *state)
{
	Window *window = &my.segment->window;
	Tally start = {0};
	bool gathering = true;
	bool measuring = false;
	int64 acquisitions = 0;
	int64 now = clock_ns();
	uint32 budget = 1;

	for (;;)
	{
		Phase phase;
		uint32 made;

		contender.control_seen = pg_atomic_read_u32(&window->control);
		phase = CONTROL_PHASE(contender.control_seen);
		if (gathering && phase > PHASE_GATHER)
		{
			/* What was learnt while others had yet to start takes seconds to unlearn. */
			contender.waiter.spins_per_delay = state->contender.waiter.spins_per_delay;
			state->kind->set_spins(state->server_spins_per_delay);
			gathering = false;
		}
		if (!measuring && phase >= PHASE_MEASURE)
		{
			start = cross_window_edge(state, acquisitions);
			measuring = true;
			budget = 1;
		}
		if (phase >= PHASE_DRAIN)
			break;
		if (contender.control_seen & CONTROL_STAND_BACK)
		{
			await_gate();
			now = clock_ns();
			continue;
		}
		if (contender.ring != NULL && phase == PHASE_GATHER)
		{
			forward_unlocked();
			continue;
		}

		budget_began_at = now;
		made = state->loop(&contender, budget);
		acquisitions += made;
		if (measuring && made > 0 && !window->has_acquisition)
			window->has_acquisition = true;

		now = clock_ns();
		budget = next_budget(budget, made, now - budget_began_at);
		if (window_overdue_phase(window, now) == phase)
			window_advance(window, phase);
		show_life();
		check_leader(now);
	}

	my.slot->measured = cross_window_edge(state, acquisitions);
	add_tally(&my.slot->measured, &start, -1);
	my.slot->measured.sleeps = measured_sleeps;
	my.slot->writes = acquisitions - contender.reads;
	my.slot->torn_reads = contender.torn_reads;
}

static void
work_slice(int side)
{
	SideState *state = &sides[side];

	if (!pin_to_cpu(my.slot->cpu))
		ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR),
				errmsg("could not pin to CPU %d: %m", my.slot->cpu));
	my.side = side;
	my.kind = state->kind;
	contender = state->contender;
	contender.ring = ring_for_side(rings, my.segment, side);
	contender.reads = contender.torn_reads = measured_sleeps = 0;
	state->kind->set_spins(state->server_spins_per_delay);

	/* In a ring, being ready is not yet being at work; the leader decides. */
	if (arrive(&my.segment->gathered))
	{
		if (contender.ring == NULL)
			window_advance(&my.segment->window, PHASE_GATHER);
		else
			SetLatch(my.segment->leader_latch);
	}
	contend(state);

	state->contender = contender;
	state->server_spins_per_delay = state->kind->get_spins();
	if (arrive(&my.segment->drained))
		SetLatch(my.segment->leader_latch);
}

/* Ends only by exiting. */
void
work_slices(void)
{
	uint32 slice = 0;

	/* This opens a file, which is better done before the first slice. */
	(void) usage_so_far();
	if (arrive(&my.segment->ready))
		SetLatch(my.segment->leader_latch);
	for (;;)
	{
		uint32 control = pg_atomic_read_u32(&my.segment->window.control);

		show_life();
		if (CONTROL_SLICE(control) != slice)
		{
			slice = CONTROL_SLICE(control);
			pg_read_barrier();
			work_slice(my.segment->current_side);
		}
		else if (contender.ring == NULL)
			await_gate();
		else
			forward_unlocked();
	}
}
