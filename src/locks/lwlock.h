/*
 * lwlock.h
 *	  The server's own LWLock, patched or not.  Does my lwlock.c patch help?
 *
 * Ordering: full barriers, inside the server.
 */
#include "storage/lwlock.h"

#include "locks/contract.h"
#include "locks/server_spins.h"
#include "locks/tranche.h"

#define LOCK_DESCRIPTION "the server's own LWLock; contended means slept"
#define LOCK_TRAITS \
	(LOCK_WAITS_IN_LWLOCK | LOCK_HIDES_WAITS | LOCK_HAS_SHARED_MODE | LOCK_SERVES_CLIENTS)

struct Lock
{
	LWLock lwlock;
};

static inline void
lock_init(Lock *lock)
{
#ifdef LOCK_IS_A_COPY
	/* A private copy of lwlock.c knows only the tranches that are built in. */
	LWLockInitialize(&lock->lwlock, LWTRANCHE_FIRST_USER_DEFINED - 1);
#else
	LWLockInitialize(&lock->lwlock, cluster_tranche());
#endif
}

/* A conditional attempt first would change what is measured. */
static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	lock_contended(lock, me, shared);
}

/* Both verbs may spin on the wait list's own lock, which adapts spins_per_delay. */
static ALWAYS_INLINE void
keep_spins_fixed(const LockWaiter *me)
{
	if (unlikely(me->spins_fixed))
		set_server_spins(me->spins_per_delay);
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	bool slept = !LWLockAcquire(&lock->lwlock, shared ? LW_SHARED : LW_EXCLUSIVE);

	keep_spins_fixed(me);
	return slept;
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	LWLockRelease(&lock->lwlock);
	keep_spins_fixed(me);
}
