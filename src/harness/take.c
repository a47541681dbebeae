/*
 * take.c
 *	  Ordinary backends contending on a cluster-wide lock.
 *
 * There is no leader, so each client watches itself with a timer.  One that
 * has starved, or has been cancelled in mid-wait, asks the others to stand
 * back.  The request lapses unless renewed, so a client stopped at that point
 * holds nobody up.  If even that does not help, the holder is stopped: the
 * waiter marks the lock stuck and forces it free, and all clients fail with
 * an error rather than the cluster with a PANIC.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/spin.h"

#include "harness/alarm.h"
#include "harness/cluster_lock.h"
#include "harness/settings.h"
#include "harness/take.h"
#include "platform/clock.h"

/* Bounds the hold and a stall each, so that a long queue still clears soon. */
#define LONGEST_HOLD_US 1000

/* Each tick cuts short one of the 1,000 sleeps that s_lock() allows. */
#define LONGEST_TICK_MS 400
#define STAND_BACK_NS (3 * NANOS_PER_MS * LONGEST_TICK_MS)
#define STUCK_AFTER_NS (5 * NANOS_PER_SEC)

/* About how long we go between looks at interrupts, waits aside. */
#define BUDGET_NS NANOS_PER_MS

/* The call under way, which the timer's handler reads and writes too. */
typedef struct Taking
{
	const LockKind *kind;
	ClusterLock *shared;
	int64 sleeps;
	int spins_per_delay_before;
	volatile uint32 wait_number;
	uint32 watched_wait;
	int64 watched_since;
	volatile int64 starved_since; /* 0 unless we are counted in "control" */
} Taking;

static Taking taking;

/* What this backend has learnt about each kind, kept between calls. */
static int adapted_spins[MAX_LOCK_KINDS];

static void
watch_own_wait(void)
{
	ClusterLock *shared = taking.shared;
	int64 now = clock_ns();
	int next_tick_ms = Min(starvation_limit_ms / 2, LONGEST_TICK_MS);

	if (taking.wait_number != taking.watched_wait)
	{
		taking.watched_wait = taking.wait_number;
		taking.watched_since = now;
	}
	if (taking.wait_number % 2 == 1 &&
		(InterruptPending || now - taking.watched_since >= starvation_limit_ms * NANOS_PER_MS))
	{
		pg_atomic_write_u64(&shared->stand_back_until, now + STAND_BACK_NS);
		if (taking.starved_since == 0)
		{
			taking.starved_since = now;
			pg_atomic_fetch_add_u32(&shared->control, 1);
		}

		/* An LWLock cannot PANIC, and must never be forced. */
		if (now - taking.starved_since > STUCK_AFTER_NS &&
			!(taking.kind->traits & LOCK_HIDES_WAITS))
			pg_atomic_fetch_or_u32(&shared->control, CLUSTER_LOCK_STUCK);
		next_tick_ms = (int) Min((now - taking.starved_since) / NANOS_PER_MS + 2, LONGEST_TICK_MS);
	}
	if (taking.wait_number % 2 == 1 && (pg_atomic_read_u32(&shared->control) & CLUSTER_LOCK_STUCK))
		taking.kind->force_free(shared->cell);
	alarm_set(next_tick_ms, watch_own_wait);
}

/* Only outside a wait, when the timer's handler leaves these alone. */
static void
stop_starving(void)
{
	if (taking.starved_since != 0)
	{
		pg_atomic_fetch_sub_u32(&taking.shared->control, 1);
		taking.starved_since = 0;
	}
}

static void
leave_if_stuck_or_cancelled(void)
{
	check_cluster_lock(taking.shared, taking.kind->name);
	CHECK_FOR_INTERRUPTS();
}

static bool
after_wait(Contender *me, int sleeps, int64 began_at)
{
	taking.sleeps += sleeps;
	return false;
}

static void
end_taking(int code, Datum unused)
{
	alarm_cancel();
	stop_starving();
	set_spins_per_delay(taking.spins_per_delay_before);
}

static void
refuse_unless(bool acceptable, const char *need)
{
	if (!acceptable)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("spinlock_take needs %s", need));
}

static void
check_workload_suits_clients(const Workload *workload, double machine_loops_per_us)
{
	refuse_unless(workload_pattern(workload) == PATTERN_TIGHT, "the tight pattern");
	refuse_unless(workload->locks == 1, "locks to be 1");
	refuse_unless(!workload->sample_waits, "sample_waits to be off");
	refuse_unless(strcmp(workload->pin, "none") == 0 || strcmp(workload->pin, "spread") == 0,
				  "pin to be left alone: it never pins a client");
	check_range("cache_lines for spinlock_take", workload->cache_lines, 0, MAX_CLUSTER_CACHE_LINES);
	check_range("stall_us for spinlock_take", workload->stall_us, 1, LONGEST_HOLD_US);
	check_range("hold_ns for spinlock_take",
				(double) workload->hold_ns * Max(workload->loops_per_us / machine_loops_per_us, 1),
				0, LONGEST_HOLD_US * NANOS_PER_US);
}

static uint32
budget_for(const Workload *workload)
{
	int64 stall_ns = workload_stall(workload) == STALL_NONE ? 0 : BUDGET_NS / workload->stall_every;

	return (uint32) (1 + BUDGET_NS / (100 + workload->hold_ns + workload->think_ns + stall_ns));
}

static void
take_repeatedly(Contender *me, uint32 iterations, uint32 budget)
{
	ClusterLock *shared = taking.shared;

	while (iterations > 0)
	{
		me->control_seen = pg_atomic_read_u32(&shared->control);
		leave_if_stuck_or_cancelled();
		if (me->control_seen != 0 &&
			clock_ns() < (int64) pg_atomic_read_u64(&shared->stand_back_until))
		{
			sleep_us(1000);
			continue;
		}

		/* A lapsed request may be renewed with no change to "control". */
		iterations -= taking.kind->loops[false][false](
			me, me->control_seen != 0 ? 1 : Min(iterations, budget));
		stop_starving();
	}
	check_cluster_lock(shared, taking.kind->name);
}

/* Returns how often we slept in waiting. */
int64
take_cluster_lock(const NamedLock *lock, Workload *workload, int iterations)
{
	ClusterLock *shared = find_cluster_lock(lock);
	int *adapted = &adapted_spins[lock->kind_number];
	Contender me = {0};
	LoopSettings settings;

	check_workload_suits_clients(workload, shared->loops_per_us);
	calibrate_workload(workload, shared->loops_per_us);
	settings = loop_settings(workload);
	contender_prepare(&me, &settings, lock->delay, (uint64) clock_ns() + MyProcPid);
	me.waiter.leave_if_told = leave_if_stuck_or_cancelled;
	me.cells = shared->cell;
	me.control = &shared->control;
	me.wait_number = &taking.wait_number;
	me.after_wait = after_wait;
	if (!me.waiter.spins_fixed && *adapted != 0)
		me.waiter.spins_per_delay = *adapted;
	taking = (Taking){
		.kind = lock->kind, .shared = shared, .spins_per_delay_before = server_spins_per_delay()};

	PG_ENSURE_ERROR_CLEANUP(end_taking, 0);
	{
		set_spins_per_delay(me.waiter.spins_per_delay);
		watch_own_wait();
		take_repeatedly(&me, iterations, budget_for(workload));
		if (!me.waiter.spins_fixed)
			*adapted = lock->kind->traits & LOCK_TAKES_DELAY ? me.waiter.spins_per_delay
															 : server_spins_per_delay();
	}
	PG_END_ENSURE_ERROR_CLEANUP(end_taking, 0);
	end_taking(0, 0);

	if (me.torn_reads > 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("lock \"%s\" let readers see half-done writes", lock->name));
	return taking.sleeps;
}
