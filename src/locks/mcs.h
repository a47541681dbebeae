/*
 * mcs.h
 *	  First come, first served, each waiter watching a cache line of its own.
 *	  Does a queue scale where one word does not?  Nodes are linked by number,
 *	  as their addresses differ between processes.
 *
 * Ordering: acquire and release.  Joining the queue also releases, so that
 * a successor sees the node initialised.
 */
#include "locks/contract.h"

#define LOCK_DESCRIPTION "an MCS queue lock; waiters yield the CPU rather than sleep"
#define LOCK_TRAITS LOCK_TAKES_DELAY

struct Lock
{
	uint32 tail; /* the last waiter's number, or 0 */
};

static uint32 my_predecessor;

static inline void
lock_init(Lock *lock)
{
	lock->tail = 0;
}

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	uint32 predecessor;

	__atomic_store_n(&me->nodes[me->number].link.next, 0, __ATOMIC_RELAXED);
	predecessor = __atomic_exchange_n(&lock->tail, me->number, __ATOMIC_ACQ_REL);
	if (predecessor != 0)
	{
		my_predecessor = predecessor;
		lock_contended(lock, me, shared);
	}
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	QueueNode *mine = &me->nodes[me->number];
	SpinWait wait = spin_begin(me, yield_cpu);

	__atomic_store_n(&mine->link.waiting, 1, __ATOMIC_RELAXED);
	__atomic_store_n(&me->nodes[my_predecessor].link.next, me->number, __ATOMIC_RELEASE);
	while (__atomic_load_n(&mine->link.waiting, __ATOMIC_ACQUIRE))
		spin_once(&wait);
	return spin_end(&wait);
}

/* A successor has joined the queue but not yet linked itself. */
static TIMED_FUNCTION uint32
await_successor(LockWaiter *me)
{
	SpinWait wait = spin_begin(me, yield_cpu);
	uint32 successor;

	while ((successor = __atomic_load_n(&me->nodes[me->number].link.next, __ATOMIC_ACQUIRE)) == 0)
		spin_once(&wait);
	return successor;
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	uint32 successor = __atomic_load_n(&me->nodes[me->number].link.next, __ATOMIC_ACQUIRE);

	if (successor == 0)
	{
		uint32 last = me->number;

		if (__atomic_compare_exchange_n(&lock->tail, &last, 0, false, __ATOMIC_RELEASE,
										__ATOMIC_RELAXED))
			return;
		successor = await_successor(me);
	}
	__atomic_store_n(&me->nodes[successor].link.waiting, 0, __ATOMIC_RELEASE);
}
