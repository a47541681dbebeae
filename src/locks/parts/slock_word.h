/*
 * slock_word.h
 *	  A lock that is the server's slock_t, set up and released by the server's
 *	  macros.  Ordering: release, as S_UNLOCK gives it.
 */
#include "storage/spin.h"

#include "build_facts.h"
#include "locks/contract.h"

#if HAVE_TAS_WORD

/* The unlocked tests in these kinds take any other value for a held lock. */
static inline bool
zero_means_free(void)
{
	slock_t word;

	S_INIT_LOCK(&word);
	return word == 0;
}

typedef slock_t LockWord;

#define LOCK_LACKS (zero_means_free() ? NULL : "a free slock_t is not 0 in this server")

#else

/* These stand in so that the kinds compile, to be listed as unavailable. */
typedef int LockWord;

#define LOCK_LACKS "this server's slock_t is no integer with TAS and S_UNLOCK"
#undef TAS
#undef S_INIT_LOCK
#undef S_UNLOCK
#define TAS(word) 1
#define S_INIT_LOCK(word) ((void) 0)
#define S_UNLOCK(word) ((void) 0)

#endif

struct Lock
{
	volatile LockWord word;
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
