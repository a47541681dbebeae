/*
 * slock_word.h
 *	  A lock that is the server's slock_t, set up and released by the server's
 *	  macros.  Ordering: release, as S_UNLOCK gives it.
 */
#include "storage/spin.h"

#include "locks/contract.h"

struct Lock
{
	volatile slock_t word;
};

static inline void
lock_init(Lock *lock)
{
	S_INIT_LOCK(&lock->word);
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	S_UNLOCK(&lock->word);
}
