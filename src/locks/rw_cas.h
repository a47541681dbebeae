/*
 * rw_cas.h
 *	  The attempt of LWLockAttemptLock: the baseline for the other rw_ kinds.
 *
 * Ordering: full barriers, also on failure.
 */
#include "locks/parts/rw_word.h"

#define LOCK_DESCRIPTION "reader/writer spinlock with LWLock's CAS loop"

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
	return rw_attempt_by_cas(lock, shared);
}
