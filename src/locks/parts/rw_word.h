/*
 * rw_word.h
 *	  A reader/writer spinlock with LWLock's state word, complete but for
 *	  lock_first_attempt().  Ordering: the release is a full barrier, as
 *	  LWLockRelease's is.
 */
#include "port/atomics.h"

#include "locks/parts/spin_loop.h"

#define LOCK_TRAITS (SPIN_LOOP_TRAITS | LOCK_HAS_SHARED_MODE)

#define RW_WRITER (UINT32_C(1) << 24)
#define RW_READER UINT32_C(1)

/* What an acquisition adds to the word, and the bits that forbid it. */
#define RW_SHARE(shared) ((shared) ? RW_READER : RW_WRITER)
#define RW_CONFLICTS(shared) ((shared) ? RW_WRITER : PG_UINT32_MAX)

struct Lock
{
	pg_atomic_uint32 state;
};

static inline void
lock_init(Lock *lock)
{
	pg_atomic_init_u32(&lock->state, 0);
}

/* The server's way: a CAS loop that writes even when the lock is busy. */
static ALWAYS_INLINE bool
rw_attempt_by_cas(Lock *lock, bool shared)
{
	uint32 seen = pg_atomic_read_u32(&lock->state);
	bool admitted;

	do
		admitted = (seen & RW_CONFLICTS(shared)) == 0;
	while (!pg_atomic_compare_exchange_u32(&lock->state, &seen,
										   admitted ? seen + RW_SHARE(shared) : seen));
	return admitted;
}

static ALWAYS_INLINE bool
lock_next_attempt(Lock *lock, bool shared, SpinWait *wait)
{
	return (pg_atomic_read_u32(&lock->state) & RW_CONFLICTS(shared)) == 0 &&
		lock_first_attempt(lock, shared);
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	pg_atomic_fetch_sub_u32(&lock->state, RW_SHARE(shared));
}
