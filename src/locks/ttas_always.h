/*
 * ttas_always.h
 *	  An unlocked test before every attempt.  Should the first have one too?
 *
 * Ordering: acquire and release, from the server's TAS and S_UNLOCK.
 */
#include "locks/parts/slock_word.h"
#include "locks/parts/spin_loop.h"

#define LOCK_DESCRIPTION "an unlocked test before the first attempt too"
#define LOCK_TRAITS SPIN_LOOP_TRAITS

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
	return !lock->word && !TAS(&lock->word);
}

static ALWAYS_INLINE bool
lock_next_attempt(Lock *lock, bool shared, SpinWait *wait)
{
	return lock_first_attempt(lock, shared);
}
