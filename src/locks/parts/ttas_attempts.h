/*
 * ttas_attempts.h
 *	  The server's attempts where it has TAS_SPIN: a TAS first, and from then on
 *	  a TAS only after an unlocked test.  Ordering: acquire and release, from the
 *	  server's TAS and S_UNLOCK.
 */
#include "locks/parts/slock_word.h"
#include "locks/parts/spin_loop.h"

#define LOCK_TRAITS SPIN_LOOP_TRAITS

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
	return !TAS(&lock->word);
}

static ALWAYS_INLINE bool
lock_next_attempt(Lock *lock, bool shared, SpinWait *wait)
{
	return !lock->word && !TAS(&lock->word);
}
