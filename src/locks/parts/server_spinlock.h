/*
 * server_spinlock.h
 *	  S_LOCK as the server's headers define it, and s_lock() as the running
 *	  server implements it.  Ordering: acquire and release.
 */
#include "locks/parts/slock_word.h"

#define LOCK_TRAITS (LOCK_WAITS_IN_S_LOCK | LOCK_SERVES_CLIENTS)

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	if (me->spins_fixed)
		set_spins_per_delay(me->spins_per_delay);
	return s_lock(&lock->word, __FILE__, __LINE__, __func__);
}

/* Diverting the call counts contention and leaves the macro under test whole. */
#define s_lock(...) (lock_contended(lock, me, shared), 0)

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	(void) S_LOCK(&lock->word);
}

#undef s_lock
