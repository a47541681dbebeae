/*
 * lwlock.h
 *	  The server's own LWLock, patched or not.  Does my lwlock.c patch help?
 *
 * Ordering: full barriers, inside the server.
 */
#include "storage/lwlock.h"
#include "storage/spin.h"

#include "locks/contract.h"
#include "locks/tranche.h"

#define LOCK_DESCRIPTION "the server's own LWLock; contended means slept"
#define LOCK_TRAITS (LOCK_HIDES_WAITS | LOCK_HAS_SHARED_MODE | LOCK_SERVES_CLIENTS)

struct Lock
{
	LWLock lwlock;
};

static inline void
lock_init(Lock *lock)
{
	LWLockInitialize(&lock->lwlock, cluster_tranche());
}

/* A conditional attempt first would change what is measured. */
static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	lock_contended(lock, me, shared);
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	if (LWLockAcquire(&lock->lwlock, shared ? LW_SHARED : LW_EXCLUSIVE))
		return 0;

	/* The wait list's own spinlock may have adapted it. */
	if (me->spins_fixed)
		set_spins_per_delay(me->spins_per_delay);
	return 1;
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	LWLockRelease(&lock->lwlock);
}
