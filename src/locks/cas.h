/*
 * cas.h
 *	  As ttas, with compare-and-swap for test-and-set.  Does CAS beat TAS?
 *
 * Ordering: acquire on success, and the server's S_UNLOCK.
 */
#include "locks/parts/slock_word.h"
#include "locks/parts/spin_loop.h"

#define LOCK_DESCRIPTION "ttas with compare-and-swap for test-and-set"
#define LOCK_TRAITS SPIN_LOOP_TRAITS

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
	LockWord expected = 0;

	return __atomic_compare_exchange_n(&lock->word, &expected, 1, false, __ATOMIC_ACQUIRE,
									   __ATOMIC_RELAXED);
}

static ALWAYS_INLINE bool
lock_next_attempt(Lock *lock, bool shared, SpinWait *wait)
{
	return !lock->word && lock_first_attempt(lock, shared);
}
