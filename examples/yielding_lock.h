/*
 * A lock of one's own: test-and-set that yields the CPU where s_lock sleeps.
 *	  make CUSTOM_LOCK=examples/yielding_lock.h install
 *
 * Ordering: acquire and release, from the server's TAS and S_UNLOCK.
 */
#include "locks/parts/slock_word.h" /* struct Lock, lock_init and lock_release */

#define LOCK_DESCRIPTION "ttas that yields the CPU rather than sleep"
#define LOCK_TRAITS LOCK_TAKES_DELAY

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	if (TAS(&lock->word))
		lock_contended(lock, me, shared);
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	SpinWait wait = spin_begin(me, yield_cpu);

	while (lock->word || TAS(&lock->word))
		spin_once(&wait);
	return spin_end(&wait);
}
