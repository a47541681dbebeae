/*
 * locks.c
 *	  The locks in a segment.
 */
#include "postgres.h"

#include "storage/ipc.h"

#include "locks/tranche.h"
#include "segment/segment.h"

static Window *joined_window;

static void
leave_if_over(void)
{
	if (window_phase(joined_window) >= PHASE_FINISHED)
		proc_exit(0);
}

/* Gives a worker all that some kind of lock needs in order to wait, such as its node in a queue lock. */
void
join_lock(Contender *me, const NamedLock *lock, const LoopSettings *settings, Segment *segment,
		  int worker)
{
	if (lock->kind->traits & LOCK_WAITS_IN_LWLOCK)
		(void) cluster_tranche();
	joined_window = &segment->window;
	contender_prepare(me, settings, lock->delay, &lock->policy, segment->seed + worker);
	me->waiter.number = worker + 1;
	me->waiter.nodes = segment_part(segment, segment->nodes_offset);
	me->waiter.cpu_futexes = segment->cpu_futexes;
	me->waiter.leave_if_told = leave_if_over;
	me->control = &segment->window.control;
	me->wait_number = &segment_slot(segment, worker)->wait_number;
}

/*
 * Frees a spinlock whoever holds it, so that its waiters get out.  That is sound because an aborted
 * run's result is thrown away.  It may be called in a signal handler.
 */
void
force_locks_free(Segment *segment)
{
	const SharedLocks *locks = &segment->locks;

	Assert(window_phase(&segment->window) == PHASE_ABORTED);
	for (int lock = 0; lock < locks->count; lock++)
		lock_kinds[locks->kind_number]->force_free(
			segment_part(segment, locks->offset + lock * locks->stride));
}
