/*
 * futex.h
 *	  Spins as ttas does, then parks until a release wakes it.  Would a futex
 *	  beat sleeping blind?  The price is an atomic operation in every release.
 *
 * Ordering: acquire and release.
 */
#include "compat.h"
#include "locks/contract.h"
#include "platform/futex.h"

#define LOCK_DESCRIPTION "spins, then waits on a futex that the release wakes (Linux)"
#define LOCK_TRAITS (LOCK_TAKES_DELAY | LOCK_SERVES_CLIENTS | (HAVE_FUTEX ? 0 : LOCK_UNAVAILABLE))

#define FREE 0
#define HELD 1
#define HELD_WITH_SLEEPERS 2

/* Bounds the wait of a sleeper whose wake-up went to a process that left. */
#define LONGEST_PARK_US 100000

struct Lock
{
	uint32 word;
};

static inline void
lock_init(Lock *lock)
{
	lock->word = FREE;
}

static ALWAYS_INLINE bool
take_if_free(Lock *lock)
{
	uint32 expected = FREE;

	return __atomic_compare_exchange_n(&lock->word, &expected, HELD, false, __ATOMIC_ACQUIRE,
									   __ATOMIC_RELAXED);
}

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	if (!take_if_free(lock))
		lock_contended(lock, me, shared);
}

static void
stop_spinning(SpinWait *wait)
{
	wait->attempts = 1;
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	SpinWait wait = spin_begin(me, stop_spinning);

	while (wait.attempts == 0)
	{
		if (__atomic_load_n(&lock->word, __ATOMIC_RELAXED) == FREE && take_if_free(lock))
			return spin_end(&wait);
		spin_once(&wait);
	}
	while (__atomic_exchange_n(&lock->word, HELD_WITH_SLEEPERS, __ATOMIC_ACQUIRE) != FREE)
	{
		me->leave_if_told();
		pgstat_report_wait_start(lock_sleep_event);
		wait.sleeps += futex_sleep(&lock->word, HELD_WITH_SLEEPERS, LONGEST_PARK_US);
		pgstat_report_wait_end();
	}
	return spin_end(&wait);
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	if (__atomic_exchange_n(&lock->word, FREE, __ATOMIC_RELEASE) == HELD_WITH_SLEEPERS)
		futex_wake_one(&lock->word);
}
