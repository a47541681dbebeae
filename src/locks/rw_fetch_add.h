/*
 * rw_fetch_add.h
 *	  Readers add first, and take it back if a writer is in.  Do shared LWLocks
 *	  gain from an attempt that never retries?  Writers are as in rw_cas.
 *
 * Ordering: full barriers.
 */
#include "locks/parts/rw_word.h"

#define LOCK_DESCRIPTION "reader/writer spinlock whose readers use fetch-add"

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
	if (!shared)
		return rw_attempt_by_cas(lock, false);
	if ((pg_atomic_fetch_add_u32(&lock->state, RW_READER) & RW_WRITER) == 0)
		return true;
	pg_atomic_fetch_sub_u32(&lock->state, RW_READER);
	return false;
}
