/*
 * c11.h
 *	  As ttas, in standard C.  Could stdatomic.h replace s_lock.h?
 *
 * Ordering: memory_order_acquire and memory_order_release.
 */
#include <stdatomic.h>

#include "storage/spin.h"

#include "build_facts.h"
#include "locks/parts/spin_loop.h"

#define LOCK_DESCRIPTION "ttas written with stdatomic.h"
#define LOCK_TRAITS SPIN_LOOP_TRAITS

struct Lock
{
#if HAVE_TAS_WORD
	_Atomic slock_t word;
#else
	_Atomic int word;
#endif
};

static inline void
lock_init(Lock *lock)
{
	atomic_init(&lock->word, 0);
}

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
	return atomic_exchange_explicit(&lock->word, 1, memory_order_acquire) == 0;
}

static ALWAYS_INLINE bool
lock_next_attempt(Lock *lock, bool shared, SpinWait *wait)
{
	return atomic_load_explicit(&lock->word, memory_order_relaxed) == 0 &&
		lock_first_attempt(lock, shared);
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	atomic_store_explicit(&lock->word, 0, memory_order_release);
}
