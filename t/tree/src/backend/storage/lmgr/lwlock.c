/*
 * lwlock.c
 *	  A stand-in for the server's LWLock, which takes readers exclusively too.
 */
#include "postgres.h"

#include <sched.h>

#include "storage/lwlock.h"

void
LWLockInitialize(LWLock *lock, int tranche_id)
{
	pg_atomic_init_u32(&lock->state, 0);
}

bool
LWLockAcquire(LWLock *lock, LWLockMode mode)
{
	bool at_once = true;

	for (; pg_atomic_exchange_u32(&lock->state, 1) != 0; at_once = false)
		sched_yield();
	return at_once;
}

void
LWLockRelease(LWLock *lock)
{
	pg_atomic_exchange_u32(&lock->state, 0);
}
