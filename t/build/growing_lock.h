/*
 * A lock whose release looks at every waiter, for the tracer to find that out.
 */
#include "locks/contract.h"

#define LOCK_DESCRIPTION "a probe whose release costs more for each waiter"
#define LOCK_TRAITS 0

struct Lock
{
	volatile int held;
	volatile int waiters;
};

static inline void
lock_init(Lock *lock)
{
	lock->held = lock->waiters = 0;
}

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	if (__atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE))
		lock_contended(lock, me, shared);
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	SpinWait wait = spin_begin(me, yield_cpu);

	__atomic_fetch_add(&lock->waiters, 1, __ATOMIC_SEQ_CST);
	while (lock->held || __atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE))
		spin_once(&wait);
	__atomic_fetch_sub(&lock->waiters, 1, __ATOMIC_SEQ_CST);
	return spin_end(&wait);
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	for (int waiter = 0; waiter < lock->waiters; waiter++)
		;
	__atomic_store_n(&lock->held, 0, __ATOMIC_RELEASE);
}
