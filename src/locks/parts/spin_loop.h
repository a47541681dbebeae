/*
 * spin_loop.h
 *	  The wait loop of s_lock(), for locks that differ only in their attempts.
 *	  A header that includes this defines the two functions declared here.
 */
#include "locks/contract.h"

#define SPIN_LOOP_TRAITS (LOCK_TAKES_DELAY | LOCK_SLEEPS_BY_POLICY | LOCK_SERVES_CLIENTS)

/* Both return true if they took the lock. */
static ALWAYS_INLINE bool lock_first_attempt(Lock *lock, bool shared);
static ALWAYS_INLINE bool lock_next_attempt(Lock *lock, bool shared, SpinWait *wait);

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	if (!lock_first_attempt(lock, shared))
		lock_contended(lock, me, shared);
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	SpinWait wait = spin_begin(me, sleep_like_server);

	/* Every pause counts as a spin, so backing off does not put the first sleep off. */
	for (int pauses = 1; !lock_next_attempt(lock, shared, &wait);
		 pauses = Min(2 * pauses, me->policy.max_pauses))
		for (int i = 0; i < pauses; i++)
			spin_once(&wait);
	return spin_end(&wait);
}
