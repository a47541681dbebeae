/*
 * handoff.h
 *	  Can s_lock's starvation be ended without losing its speed?
 *
 * As ttas while all goes well.  A waiter whose spins run out parks on a futex,
 * and two things bring it back soon:
 *
 * - While anyone is parked, each process gives its CPU to one parked on that
 *	 CPU after a short turn.  It does so outside the lock, so unlike the
 *	 scheduler, or a sleeper's timer, it preempts no holder.
 * - A waiter that nobody woke in time claims the lock's next turn.  The claim
 *	 stands only while it spins, so the lock never idles for a sleeper.
 *
 * The release stays a plain store and wakes nobody, and the flags are read
 * after the swap.  That read costs only where there is no other work.
 *
 * Ordering: acquire and release on "held"; the flags are only advice.
 */
#include "compat.h"
#include "locks/contract.h"
#include "platform/clock.h"
#include "platform/futex.h"

#define LOCK_DESCRIPTION \
	"ttas that parks waiters, takes turns on a CPU and hands the lock over (Linux)"
#define LOCK_TRAITS (LOCK_TAKES_DELAY | (HAVE_FUTEX ? 0 : LOCK_UNAVAILABLE))

#define TURN_NS (250 * NANOS_PER_US)
#define ACQUISITIONS_PER_CLOCK_READ 32
#define PARK_AFTER_FAILURE_NS (950 * NANOS_PER_US)
#define PARK_AFTER_TURN_NS (3000 * NANOS_PER_US)

/* A claimant spins this many times longer, to outlast a holder's stall. */
#define CLAIM_PATIENCE 8

/* In "flags"; the bits below count the parked. */
#define CLAIMED 0x8000

struct Lock
{
	uint8 held;
	uint16 flags;
};

/* Counts down only while others are parked. */
static int until_clock_read = 1;
static int64 turn_ends_at;

static inline void
lock_init(Lock *lock)
{
	*lock = (Lock){0};
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	__atomic_store_n(&lock->held, false, __ATOMIC_RELEASE);
}

static ALWAYS_INLINE uint16
flags_of(Lock *lock)
{
	return __atomic_load_n(&lock->flags, __ATOMIC_RELAXED);
}

/* Leaves until_clock_read at 0 if so. */
static ALWAYS_INLINE bool
turn_is_over(void)
{
	if (--until_clock_read > 0)
		return false;
	if (clock_ns() < turn_ends_at)
		until_clock_read = ACQUISITIONS_PER_CLOCK_READ;
	return until_clock_read == 0;
}

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	if (!__atomic_exchange_n(&lock->held, true, __ATOMIC_ACQUIRE))
	{
		uint16 flags = flags_of(lock);

		if (likely(flags == 0) || (!(flags & CLAIMED) && !turn_is_over()))
			return;
		lock_release(lock, me, shared);
	}
	lock_contended(lock, me, shared);
}

static void
count_bout(SpinWait *wait)
{
	wait->attempts++;
}

/* A bout is spins_per_delay turns of the wait loop. */
static ALWAYS_INLINE bool
spin_for_lock(Lock *lock, SpinWait *wait, bool claiming)
{
	bool taken = false;

	if (claiming)
		__atomic_fetch_or(&lock->flags, CLAIMED, __ATOMIC_RELAXED);
	for (wait->attempts = 0; wait->attempts < (claiming ? CLAIM_PATIENCE : 1); spin_once(wait))
	{
		taken = !__atomic_load_n(&lock->held, __ATOMIC_RELAXED) &&
			(claiming || !(flags_of(lock) & CLAIMED)) &&
			!__atomic_exchange_n(&lock->held, true, __ATOMIC_ACQUIRE);
		if (taken)
			break;
	}
	if (claiming)
		__atomic_fetch_and(&lock->flags, (uint16) ~CLAIMED, __ATOMIC_RELAXED);
	return taken;
}

static void
park(Lock *lock, SpinWait *wait, int64 nanoseconds)
{
	__atomic_fetch_add(&lock->flags, 1, __ATOMIC_RELAXED);
	pgstat_report_wait_start(lock_sleep_event);
	futex_sleep_on_cpu(wait->waiter->cpu_futexes, clock_ns() + nanoseconds);
	pgstat_report_wait_end();
	__atomic_fetch_sub(&lock->flags, 1, __ATOMIC_RELAXED);
	wait->sleeps++;
	turn_ends_at = clock_ns() + TURN_NS;
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	SpinWait wait = spin_begin(me, count_bout);

	if (until_clock_read == 0 || (flags_of(lock) != 0 && turn_is_over()))
	{
		until_clock_read = ACQUISITIONS_PER_CLOCK_READ;
		turn_ends_at = clock_ns() + TURN_NS;
		if (futex_wake_one_on_cpu(me->cpu_futexes))
			park(lock, &wait, PARK_AFTER_TURN_NS);
	}
	while (!spin_for_lock(lock, &wait, wait.sleeps > 0))
		park(lock, &wait, PARK_AFTER_FAILURE_NS);
	return spin_end(&wait);
}
