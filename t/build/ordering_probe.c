/*
 * ordering_probe.c
 *	  One lock's verbs as separate functions, for machine_code.pl to read.
 */
#include "postgres.h"

#include LOCK_HEADER

extern void probe_contended(void);
extern void probe_acquire(Lock *lock, LockWaiter *me, bool shared);
extern int probe_wait(Lock *lock, LockWaiter *me, bool shared);
extern void probe_release(Lock *lock, LockWaiter *me, bool shared);

static ALWAYS_INLINE void
lock_contended(Lock *lock, LockWaiter *me, bool shared)
{
	probe_contended();
}

void
probe_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	lock_acquire(lock, me, shared);
}

int
probe_wait(Lock *lock, LockWaiter *me, bool shared)
{
	return lock_wait(lock, me, shared);
}

void
probe_release(Lock *lock, LockWaiter *me, bool shared)
{
	lock_release(lock, me, shared);
}
