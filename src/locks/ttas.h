/*
 * ttas.h
 *	  An unlocked test in the wait loop only.  Should this CPU have TAS_SPIN?
 *
 * Ordering: acquire and release, from the server's TAS and S_UNLOCK.
 */
#include "locks/parts/slock_word.h"
#include "locks/parts/spin_loop.h"

#define LOCK_DESCRIPTION "an unlocked test in the wait loop only, as TAS_SPIN"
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
