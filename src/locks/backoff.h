/*
 * backoff.h
 *	  As ttas, with twice the delay after each failure.  Does it pay to leave
 *	  the holder's cache line alone?  Every delay counts as a spin, so the
 *	  first sleep comes no later than in s_lock.
 *
 * Ordering: acquire and release, from the server's TAS and S_UNLOCK.
 */
#include "locks/parts/slock_word.h"
#include "locks/parts/spin_loop.h"

#define LOCK_DESCRIPTION "ttas with exponential back-off, up to 64 delays"
#define LOCK_TRAITS SPIN_LOOP_TRAITS

#define MOST_DOUBLINGS 6

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
	return !TAS(&lock->word);
}

static ALWAYS_INLINE bool
lock_next_attempt(Lock *lock, bool shared, SpinWait *wait)
{
	int delays = 1 << wait->attempts;

	if (!lock->word && !TAS(&lock->word))
		return true;
	if (wait->attempts < MOST_DOUBLINGS)
		wait->attempts++;

	/* The wait loop adds the last one. */
	while (--delays > 0)
		spin_once(wait);
	return false;
}
