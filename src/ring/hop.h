/*
 * hop.h
 *	  What a worker in a ring does with each message.
 *
 * The lock is inlined, as it is in the server.  So operations/timed_loop.c includes this file once
 * for each kind of lock, after the header that defines lock_acquire() and lock_release().  For the
 * default kind, those are SpinLockAcquire() and SpinLockRelease().
 */
#ifndef RING_HOP_H
#define RING_HOP_H

#include "locks/watched_wait.h"
#include "ring/queues.h"
#include "segment/window.h"

/* Two kinds of lock are only yardsticks: one has an atomic counter in place of a lock, and one has neither. */
static ALWAYS_INLINE void
add_one(volatile Counter *counter)
{
	if (HAS_TRAIT(LOCK_COUNTS_ATOMICALLY))
		__atomic_fetch_add(&counter->finished, 1, __ATOMIC_RELAXED);
	else if (!HAS_TRAIT(LOCK_WRITES_NOTHING))
		counter->finished++;
}

/*
 * Passes on the message that the worker has received, and then up to most - 1 others.  Returns how
 * many it has passed on.  It stops early if the control word changes, which is how a worker is told
 * to stand back or to leave.
 */
static TIMED_FUNCTION uint32
pass_messages(Contender *me, uint32 most)
{
	Lock *const lock = (Lock *) me->cells;
	RingMember *const ring = me->ring;
	uint32 left = most;

	running_waiter = &me->waiter;
	do
	{
		lock_acquire(lock, &me->waiter, false);
		add_one((Counter *) ((char *) lock + COUNTER_OFFSET(true)));
		lock_release(lock, &me->waiter, false);
		account_for_wait(me);
		(void) ring_send_now(ring, false);
	} while (ring_goes_on(ring, --left) && read_control(me->control) == me->control_seen);
	return most - left;
}

#endif /* RING_HOP_H */
