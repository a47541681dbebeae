/*
 * ticket.h
 *	  First come, first served, all watching one word.  What does strict
 *	  fairness cost?
 *
 * Ordering: acquire on seeing one's turn, release on passing it on.
 */
#include "locks/contract.h"

#define LOCK_DESCRIPTION "a ticket lock; waiters yield the CPU rather than sleep"
#define LOCK_TRAITS LOCK_TAKES_DELAY

struct Lock
{
	uint32 next_ticket;
	uint32 now_serving;
};

static uint32 my_ticket;

static inline void
lock_init(Lock *lock)
{
	lock->next_ticket = lock->now_serving = 0;
}

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	my_ticket = __atomic_fetch_add(&lock->next_ticket, 1, __ATOMIC_RELAXED);
	if (__atomic_load_n(&lock->now_serving, __ATOMIC_ACQUIRE) != my_ticket)
		lock_contended(lock, me, shared);
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	SpinWait wait = spin_begin(me, yield_cpu);

	while (__atomic_load_n(&lock->now_serving, __ATOMIC_ACQUIRE) != my_ticket)
		spin_once(&wait);
	return spin_end(&wait);
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	__atomic_store_n(&lock->now_serving, my_ticket + 1, __ATOMIC_RELEASE);
}
