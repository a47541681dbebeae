/*
 * watched_wait.h
 *	  What goes round a lock's slow path: it shows the watchdog that we wait, and counts the wait.
 *
 * This is included after a lock's header, whose lock_acquire() calls lock_contended() only if its
 * first attempt fails.  So an acquisition that does not wait runs none of this.
 */
#ifndef LOCKS_WATCHED_WAIT_H
#define LOCKS_WATCHED_WAIT_H

#include "locks/contender.h"
#include "platform/clock.h"

#define HAS_TRAIT(trait) (((LOCK_TRAITS) & (trait)) != 0)

/* Once the lock is ours, this only stores two words of its own.  The books are kept after the release. */
static ALWAYS_INLINE void
watched_wait(Lock *lock, Contender *me, bool shared)
{
	volatile uint32 *wait_number = me->wait_number;

	me->contended += !HAS_TRAIT(LOCK_HIDES_WAITS);
	if (unlikely(me->settings.sample_waits))
		me->wait_began_at = clock_ns();
	++*wait_number;
	me->wait_sleeps = lock_wait(lock, &me->waiter, shared);
	++*wait_number;
}

static ALWAYS_INLINE void
account_for_wait(Contender *me)
{
	if (unlikely((me->wait_sleeps | me->wait_began_at) != 0))
	{
		me->contended += HAS_TRAIT(LOCK_HIDES_WAITS) && me->wait_sleeps > 0;
		close_wait(me);
	}
}

static TIMED_FUNCTION void
slow_path(Lock *lock, Contender *me, bool shared)
{
	watched_wait(lock, me, shared);
}

static ALWAYS_INLINE void
lock_contended(Lock *lock, LockWaiter *me, bool shared)
{
	if (HAS_TRAIT(LOCK_HIDES_WAITS))
		watched_wait(lock, (Contender *) me, shared);
	else
		slow_path(lock, (Contender *) me, shared);
}

#endif /* LOCKS_WATCHED_WAIT_H */
