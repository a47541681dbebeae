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

#include <signal.h>

#include "miscadmin.h"
#include "storage/ipc.h"

#include "locks/guard.h"
#include "take/cluster_lock.h"
#include "locks/work.h"
#include "platform/checks.h"
#include "platform/settings.h"
#include "take/take.h"
#include "platform/clock.h"

/* The hold and a stall are each bounded, so that a long queue still clears soon. */
#define LONGEST_HOLD_US 1000

/*
 * s_lock() PANICs after 1,000 sleeps in one wait.  The timer's signal ends a
 * sleep early, so ticks must be rare enough not to hasten that.
 */
#define LONGEST_TICK_MS 400
#define STAND_BACK_NS (3 * NANOS_PER_MS * LONGEST_TICK_MS)
#define STUCK_AFTER_NS (5 * NANOS_PER_SEC)

/* About how long we go between looks at interrupts, waits aside. */
#define STINT_NS NANOS_PER_MS

/* The call under way, which the timer's handler reads and writes too. */
typedef struct Taking
{
	const LockKind *kind;
	ClusterLock *shared;
	int64 sleeps;
	int spins_per_delay_before;
	volatile uint32 wait_number;
	int64 starving_since_ns; /* the length of our wait when the others began to stand back */
	volatile bool starving; /* we are counted in "control" */
	sigset_t signals_before;
} Taking;

static Taking taking;

/* What this backend has learnt about each kind, kept between calls. */
static int adapted_spins[MAX_LOCK_KINDS];

/*
 * Any signal ends a sleep in s_lock(), so a thousand NOTIFYs or reloads would
 * reach its PANIC within a second.  These are held back while we may be in it.
 */
static const int held_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1};

static void
hold_signals(bool hold)
{
	sigset_t mask = taking.signals_before;

	if (!(taking.kind->traits & LOCK_WAITS_IN_S_LOCK))
		return;
	for (size_t i = 0; hold && i < lengthof(held_signals); i++)
		sigaddset(&mask, held_signals[i]);
	sigprocmask(SIG_SETMASK, &mask, NULL);
}

static bool
has_interrupt(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < lengthof(held_signals); i++)
		if (sigismember(&pending, held_signals[i]))
			return true;
	return InterruptPending;
}

/* Returns the milliseconds until the next tick. */
static int
ask_to_be_let_through(const GuardedWait *wait)
{
	ClusterLock *shared = taking.shared;
	int64 starved_ns;

	pg_atomic_write_u64(&shared->stand_back_until, clock_ns() + STAND_BACK_NS);
	if (!taking.starving)
		pg_atomic_fetch_add_u32(&shared->control, 1);
	if (!taking.starving || wait->length_ns < taking.starving_since_ns)
		taking.starving_since_ns = wait->length_ns;
	taking.starving = true;
	starved_ns = wait->length_ns - taking.starving_since_ns;

	/* An LWLock cannot PANIC, and must never be forced. */
	if (starved_ns > STUCK_AFTER_NS && !(taking.kind->traits & LOCK_WAITS_IN_LWLOCK))
		pg_atomic_fetch_or_u32(&shared->control, CLUSTER_LOCK_STUCK);
	return (int) Min(starved_ns / NANOS_PER_MS + 2, LONGEST_TICK_MS);
}

/* A GuardAction. */
static int
help_long_wait(const GuardedWait *wait)
{
	int next_tick_ms = Min(starvation_limit_ms / 2, LONGEST_TICK_MS);

	if (wait == NULL)
		return next_tick_ms;
	if (wait->length_ns >= starvation_limit_ms * NANOS_PER_MS || has_interrupt())
		next_tick_ms = ask_to_be_let_through(wait);
	if (pg_atomic_read_u32(&taking.shared->control) & CLUSTER_LOCK_STUCK)
		taking.kind->force_free(taking.shared->cell);
	return next_tick_ms;
}

/* Only outside a wait, when the timer's handler leaves these alone. */
static void
stop_starving(void)
{
	if (taking.starving)
		pg_atomic_fetch_sub_u32(&taking.shared->control, 1);
	taking.starving = false;
}

static void
leave_if_stuck_or_cancelled(void)
{
	check_cluster_lock(taking.shared, taking.kind->name);
	CHECK_FOR_INTERRUPTS();
}

static void
after_wait(Contender *me, int sleeps, int64 began_at)
{
	taking.sleeps += sleeps;
}

static void
end_taking(int code, Datum unused)
{
	guard_stop();
	hold_signals(false);
	stop_starving();
	taking.kind->set_spins(taking.spins_per_delay_before);
}

static void
refuse_unless(bool acceptable, const char *need)
{
	if (!acceptable)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("spinlock_take needs %s", need));
}

static void
check_workload_suits_clients(const Workload *workload, double speed)
{
	refuse_unless(workload->pattern == PATTERN_TIGHT, "the tight pattern");
	refuse_unless(workload->locks == 1, "locks to be 1");
	refuse_unless(!workload->sample_waits, "sample_waits to be off");
	refuse_unless(strcmp(workload->pin, "none") == 0 || strcmp(workload->pin, "spread") == 0,
				  "pin to be left alone: it never pins a client");
	check_range("cache_lines for spinlock_take", workload->cache_lines, 0, MAX_CLUSTER_CACHE_LINES);
	check_range("stall_us for spinlock_take", workload->stall_us, 1, LONGEST_HOLD_US);
	check_range("hold_ns for spinlock_take",
				(double) workload->hold_ns * Max(workload->loops_per_us / speed, 1), 0,
				LONGEST_HOLD_US * NANOS_PER_US);
}

static uint32
stint_for(const Workload *workload)
{
	int64 stall_ns = workload->stall == STALL_NONE ? 0 : STINT_NS / workload->stall_every;

	return (uint32) (1 + STINT_NS / (100 + workload->hold_ns + workload->think_ns + stall_ns));
}

static void
take_repeatedly(Contender *me, uint32 iterations, uint32 stint)
{
	ClusterLock *shared = taking.shared;

	while (iterations > 0)
	{
		uint32 mendings = pg_atomic_read_u32(&shared->mendings);

		me->control_seen = pg_atomic_read_u32(&shared->control);
		leave_if_stuck_or_cancelled();
		if (me->control_seen != 0 &&
			clock_ns() < (int64) pg_atomic_read_u64(&shared->stand_back_until))
		{
			sleep_us(1000);
			continue;
		}

		hold_signals(true);

		/*
		 * If a request to stand back has lapsed, its renewal will not change
		 * "control", so we must come back and look after every acquisition.
		 */
		iterations -=
			taking.kind->tight_loops[false](me, me->control_seen != 0 ? 1 : Min(iterations, stint));
		stop_starving();

		/* If we were the stopped holder, we have just written a stale count. */
		if (pg_atomic_read_u32(&shared->mendings) != mendings)
			pg_atomic_fetch_or_u32(&shared->control, CLUSTER_LOCK_STUCK);
		hold_signals(false);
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
	contender_prepare(&me, &settings, lock->delay, &lock->policy, (uint64) clock_ns() + MyProcPid);
	me.waiter.leave_if_told = leave_if_stuck_or_cancelled;
	me.cells = shared->cell;
	me.control = &shared->control;
	me.wait_number = &taking.wait_number;
	me.after_wait = after_wait;
	if (!me.waiter.spins_fixed && *adapted != 0)
		me.waiter.spins_per_delay =
			Min(Max(*adapted, lock->policy.min_spins), lock->policy.max_spins);
	taking = (Taking){
		.kind = lock->kind, .shared = shared, .spins_per_delay_before = lock->kind->get_spins()};
	sigprocmask(SIG_SETMASK, NULL, &taking.signals_before);

	PG_ENSURE_ERROR_CLEANUP(end_taking, 0);
	{
		taking.kind->set_spins(me.waiter.spins_per_delay);
		guard_start(&taking.wait_number, help_long_wait);
		take_repeatedly(&me, iterations, stint_for(workload));
		if (!me.waiter.spins_fixed)
			*adapted = lock->kind->traits & LOCK_TAKES_DELAY ? me.waiter.spins_per_delay
															 : lock->kind->get_spins();
	}
	PG_END_ENSURE_ERROR_CLEANUP(end_taking, 0);
	end_taking(0, 0);

	if (me.torn_reads > 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("lock \"%s\" let readers see half-done writes", lock->name));
	return taking.sleeps;
}
