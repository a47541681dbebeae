/*
 * tight.c
 *	  The operation that takes a lock, holds it, releases it and thinks.
 *
 * timed_loop.c has the loop itself.  This file keeps each side's state from one
 * of its slices to the next, and checks that the lock did its job.
 *
 * A cache line's address changes what it costs, so all sides have their locks at
 * the same addresses, in the segment's common part.  Between slices no worker is
 * near a lock, and each side's locks are put away in its own part.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "common/random.h"
#include "operations/tight.h"

typedef struct LockState
{
	Contender contender;
	TimedLoop loop;
	int server_spins_per_delay;

	/*
	 * Measured acquisitions count down to their stalls by themselves.  With one
	 * count for all, slices would fall into step with the stalls, and these
	 * would always or never land in the measured part.
	 */
	uint32 other_until_stall;
} LockState;

/* Every side runs from here, so that none has a better address. */
Contender running_contender pg_attribute_aligned(CACHE_LINE);

/* For the slice that is under way. */
static Participant *running;
static int64 acquisitions;

static char *
cell_of(const Participant *me, int lock)
{
	return common_memory(me) + lock * CELL_SIZE(me->side->workload.cache_lines);
}

static char *
stored_lock(const Participant *me, int lock)
{
	return own_memory(me) + (Size) lock * MAX_LOCK_SIZE;
}

SideMemory
lock_memory(const Side *side)
{
	return (SideMemory){.common_size = side->workload.locks * CELL_SIZE(side->workload.cache_lines),
						.own_size = (Size) side->workload.locks * MAX_LOCK_SIZE};
}

void
lock_set_up(Participant *me)
{
	for (int lock = 0; lock < me->side->workload.locks; lock++)
		me->side->lock.kind->init(stored_lock(me, lock));
}

/*
 * Counts the part of a wait that lay inside the measured window.  The lock does
 * not say when it slept, so its sleeps are shared out by time.
 */
static void
count_cut_wait(int sleeps, int64 began_at, int64 ended_at, bool timed)
{
	Window *window = &running->segment->window;
	int64 opened_at = window_began_at(window, PHASE_MEASURE);
	int64 closed_at = window_began_at(window, PHASE_DRAIN);
	int64 inside_ns =
		(closed_at != 0 ? Min(closed_at, ended_at) : ended_at) - Max(began_at, opened_at);

	if (opened_at == 0 || inside_ns <= 0)
		return;
	running->measured.sleeps +=
		(int64) rint(sleeps * (double) inside_ns / (double) (ended_at - began_at));
	if (timed)
	{
		count_wait(running->waits, inside_ns, running->timing_weight);
		running->waits->longest_cut_ns = Max(running->waits->longest_cut_ns, inside_ns);
	}
}

/* "began_at" is 0 unless the wait was timed.  The clock is read after the release, so the hold's work is taken off. */
static void
after_wait(Contender *contender, int sleeps, int64 began_at)
{
	Window *window = &running->segment->window;
	Phase phase = window_phase(window);
	int64 ended_at = clock_ns() - running->side->workload.hold_ns;

	if (window->slice.warm_up || phase < PHASE_MEASURE)
		return;
	if (phase_is_measured(phase) && phase_is_measured(CONTROL_PHASE(contender->control_seen)))
	{
		running->measured.sleeps += sleeps;
		if (began_at != 0)
			count_wait(running->waits, Max(ended_at - began_at, 1), running->timing_weight);
	}
	else
		count_cut_wait(sleeps, began_at != 0 ? began_at : running->stint_began_at, ended_at,
					   began_at != 0);
}

/* Each worker stalls at its own points, and carries on from the last round. */
static uint32
first_measured_stall(const Participant *me)
{
	uint32 stall_every = me->side->workload.stall_every;
	uint64 state = me->number;
	uint64 done =
		(uint64) me->shared->operations_before / me->segment->workers + random_next(&state) / 2;

	return stall_every - (uint32) (done % stall_every);
}

/* All sides use the same loop, or its cost would pass for a result. */
static TimedLoop
loop_for(const Participant *me)
{
	const LockKind *kind = me->side->lock.kind;
	bool is_plain = true;
	bool only_hops = true;

	for (int side = 0; side < me->segment->side_count; side++)
	{
		const Workload *workload = &me->segment->sides[side].workload;

		is_plain &= loop_settings(workload).plain;
		only_hops &= workload->hold_ns + workload->think_ns == 0 && workload->batch == 1 &&
			workload->colocate;
	}
	if (me->shared->queues_offset == 0)
		return kind->tight_loops[is_plain];
	return is_plain && only_hops ? kind->pass_messages : kind->ring_loop;
}

void
lock_join(Participant *me)
{
	const NamedLock *lock = &me->side->lock;
	LockState *state = me->state = palloc0(sizeof(LockState));
	Contender *contender = &state->contender;
	LoopSettings settings = loop_settings(&me->side->workload);

	join_lock(contender, lock, &settings, me->segment, me->number);
	contender->cells = cell_of(me, 0);
	contender->after_wait = after_wait;
	state->loop = loop_for(me);
	state->server_spins_per_delay =
		contender->waiter.spins_fixed ? contender->waiter.spins_per_delay : lock->kind->first_spins;
	state->other_until_stall = first_measured_stall(me);
}

void
lock_open_slice(Participant *me)
{
	const Workload *workload = &me->side->workload;

	me->segment->locks = (SharedLocks){me->side->lock.kind_number, me->shared->common_offset,
									   workload->locks, CELL_SIZE(workload->cache_lines)};
	for (int lock = 0; lock < me->side->workload.locks; lock++)
	{
		memset(cell_of(me, lock), 0, CELL_SIZE(0));
		memcpy(cell_of(me, lock), stored_lock(me, lock), MAX_LOCK_SIZE);
	}
}

void
lock_enter_slice(Participant *me)
{
	LockState *state = me->state;

	running = me;
	running_contender = state->contender;
	running_contender.reads = running_contender.torn_reads = acquisitions = 0;
	me->side->lock.kind->set_spins(state->server_spins_per_delay);
}

void
lock_note_phase(Participant *me, Phase from, Phase to)
{
	LockState *state = me->state;
	bool counts = !me->segment->window.slice.warm_up;

	/*
	 * While other workers had yet to start, waits were short, and each raised
	 * spins_per_delay by 100.  It falls by only 1 for each wait that sleeps, so
	 * it would stay too high for seconds.  We go back to the earlier value.
	 */
	if (from == PHASE_GATHER)
	{
		running_contender.waiter.spins_per_delay = state->contender.waiter.spins_per_delay;
		me->side->lock.kind->set_spins(state->server_spins_per_delay);
	}
	if (phase_is_measured(from) != phase_is_measured(to))
	{
		uint32 until_stall = running_contender.until_stall;

		running_contender.until_stall = state->other_until_stall;
		state->other_until_stall = until_stall;
		if (phase_is_measured(from) && counts)
			me->measured.contended += running_contender.contended;
		running_contender.contended = 0;
	}
}

uint32
lock_repeat(Participant *me, uint32 stint)
{
	uint32 made;

	running_contender.control_seen = me->control_seen;
	running_contender.settings.sample_waits = me->timing_weight > 0;
	made = ((LockState *) me->state)->loop(&running_contender, stint);
	acquisitions += made;
	return made;
}

/* The readers' steps are spread evenly among those of all workers, as those take turns. */
static bool
next_step_reads(const Participant *me)
{
	double share = me->side->workload.shared_pct / 100;
	double steps_before = (double) (acquisitions * me->segment->workers + me->number);

	return floor((steps_before + 1) * share) > floor(steps_before * share);
}

static void
lock_step(Participant *me)
{
	me->side->lock.kind->take_once[next_step_reads(me)](running_contender.cells,
														&running_contender.waiter);
	acquisitions++;
}

void
lock_leave_slice(Participant *me)
{
	LockState *state = me->state;

	me->slot->writes = acquisitions - running_contender.reads;
	me->slot->torn_reads = running_contender.torn_reads;
	state->contender = running_contender;
	state->server_spins_per_delay = me->side->lock.kind->get_spins();
}

/* Puts the locks away, and holds the protected counters against the workers' own counts. */
void
lock_check(Participant *me)
{
	const Side *side = me->side;
	int64 counted = 0;
	int64 writes = 0;
	int64 torn_reads = 0;

	for (int lock = 0; lock < side->workload.locks; lock++)
	{
		char *cell = cell_of(me, lock);

		counted += (int64) ((Counter *) (cell + COUNTER_OFFSET(side->workload.colocate)))->finished;
		memcpy(stored_lock(me, lock), cell, MAX_LOCK_SIZE);
	}
	for (int worker = 0; worker < me->segment->workers; worker++)
	{
		writes += segment_slot(me->segment, worker)->writes;
		torn_reads += segment_slot(me->segment, worker)->torn_reads;
	}
	if (side->lock.kind->traits & LOCK_WRITES_NOTHING)
		writes = 0;

	require_all_updates(side->name, writes, counted);
	if (torn_reads > 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("lock \"%s\" let readers see half-done writes", side->name),
				errdetail("It happened %lld times.", (long long) torn_reads));
}

void
lock_describe(const Participant *leader, Measurement *measurement, TrialFacts *facts)
{
	const Workload *workload = &leader->side->workload;
	int traits = leader->side->lock.kind->traits;
	bool has_readers = workload->shared_pct > 0;
	bool readers_share = has_readers && (traits & LOCK_HAS_SHARED_MODE);

	/* A lock without a fast path of ours shows a wait only if it says that it slept, as an LWLock does. */
	bool shows_waits = !(traits & LOCK_HIDES_WAITS) || (traits & LOCK_WAITS_IN_LWLOCK);
	const bool applies[WARNING_COUNT] = {
		[WARN_no_shared_mode] = has_readers && !readers_share && !(traits & LOCK_IS_NO_LOCK),
		[WARN_timing_cost] = workload->sample_waits && (traits & LOCK_HIDES_WAITS),
		[WARN_unused_field] = workload_has_unused_field(workload),
	};

	measurement->warnings |= warnings_that_apply(applies);
	measurement->counts_waits = shows_waits && !(traits & LOCK_IS_NO_LOCK);

	/* Readers fight over the cache line, and need never wait for the lock. */
	measurement->should_wait = measurement->counts_waits && facts->workers > 1 && !readers_share;
}

static uintptr_t
lock_counted_function(const Participant *me)
{
	return (uintptr_t) me->side->lock.kind->take_once[next_step_reads(me)];
}

const Operation tight_operation = {
	.memory = lock_memory,
	.set_up = lock_set_up,
	.join = lock_join,
	.open_slice = lock_open_slice,
	.enter_slice = lock_enter_slice,
	.note_phase = lock_note_phase,
	.repeat = lock_repeat,
	.step = lock_step,
	.counted_function = lock_counted_function,
	.leave_slice = lock_leave_slice,
	.check = lock_check,
	.describe = lock_describe,
};
