/*
 * no_lock.h
 *	  Verbs that exclude nobody and order nothing.
 */
#include "locks/contract.h"

struct Lock
{
	char unused;
};

static inline void
lock_init(Lock *lock)
{
}

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	return 0;
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
}
