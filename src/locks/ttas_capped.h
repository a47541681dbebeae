/*
 * ttas_capped.h
 *	  As ttas, with a locked attempt now and then however the word looks.
 *	  Can unlocked tests alone keep a waiter from its turn?
 *
 * Ordering: acquire and release, from the server's TAS and S_UNLOCK.
 */
#include "locks/parts/slock_word.h"
#include "locks/parts/spin_loop.h"

#define LOCK_DESCRIPTION "ttas with a locked attempt after 32 unlocked tests"
#define LOCK_TRAITS SPIN_LOOP_TRAITS

#define MOST_UNLOCKED_TESTS 32

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
	return !TAS(&lock->word);
}

static ALWAYS_INLINE bool
lock_next_attempt(Lock *lock, bool shared, SpinWait *wait)
{
	if (lock->word && ++wait->attempts <= MOST_UNLOCKED_TESTS)
		return false;
	wait->attempts = 0;
	return !TAS(&lock->word);
}
