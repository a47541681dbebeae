/*
 * escape.c
 *	  How a waiter gets out of the server's wait loop with nobody's help.
 *
 * perform_spin_delay() ignores interrupts, and PANICs the cluster after 1,000
 * sleeps in one wait.  That takes about two minutes, but any signal ends a sleep
 * early, so a storm of them gets there within a second.  The leader's watchdog
 * normally steps in long before.  It may be stopped, though, along with the
 * holder, so each worker also looks after itself.
 *
 * The guard of locks/guard.c calls us from the handler of every signal that can
 * end a sleep.  If the wait has used up too many sleeps, or the leader has gone
 * silent, we abort the round.  In an aborted round we free the spinlock ourselves,
 * so the next attempt succeeds and the timed loop leaves.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/pmsignal.h"

#include "launch/attach.h"

/* A sleep that a signal ends is counted twice, so this errs on the safe side. */
#define MOST_SLEEPS_AND_SIGNALS 600

/* The timer ends a sleep too, so it ticks no more often than the watchdog needs a heartbeat. */
#define TICKS_PER_PATIENCE 3

static bool
is_near_panic(const GuardedWait *wait, int traits)
{
	/* Our own wait loop never PANICs. */
	if (traits & LOCK_TAKES_DELAY)
		return false;

	/*
	 * An LWLock's waiter may sleep on its semaphore any number of times, so only
	 * signals count.  It spins only on the wait list's lock, and if a stopped worker
	 * holds that, the round is aborted long before the sleeps run out.
	 */
	if ((traits & LOCK_WAITS_IN_LWLOCK) && window_phase(&my.segment->window) != PHASE_ABORTED)
		return 2 * wait->signals >= MOST_SLEEPS_AND_SIGNALS;
	return wait->signals + wait->sleeps >= MOST_SLEEPS_AND_SIGNALS;
}

static void
abort_round(int sqlstate, char *message)
{
	if (window_phase(&my.segment->window) != PHASE_ABORTED)
		publish_failure(&(ErrorData){.sqlerrcode = sqlstate, .message = message});
	window_close(&my.segment->window, PHASE_ABORTED);
	SetLatch(my.segment->leader_latch);
}

/*
 * An LWLock's wait list has a spinlock of its own, which a stopped worker may
 * hold.  It cannot be forced, as the list links the server's PGPROCs.  But time
 * spent here uses up no sleeps, so we stay until every worker has run again.
 */
static void
outlast_stopped_workers(void)
{
	for (int worker = 0; worker < my.segment->workers; worker++)
	{
		WorkerSlot *other = segment_slot(my.segment, worker);
		uint32 heartbeat = other->heartbeat;

		while (other->pid != 0 && other->heartbeat == heartbeat && PostmasterIsAlive())
		{
			my.slot->heartbeat++;
			pg_usleep(1000);
		}
	}
}

static void
escape_from(const GuardedWait *wait)
{
	int traits = lock_kinds[my.segment->locks.kind_number]->traits;
	bool near_panic = is_near_panic(wait, traits);
	int64 leaders_silence_ns = clock_ns() - (int64) pg_atomic_read_u64(&my.segment->leader_seen_at);

	if (near_panic)
		abort_round(ERRCODE_LOCK_NOT_AVAILABLE,
					"too many signals or sleeps while it waited for the lock");
	else if (leaders_silence_ns > my.segment->patience_ns)
		abort_round(ERRCODE_OPERATOR_INTERVENTION, "the calling backend stopped responding");

	if (window_phase(&my.segment->window) == PHASE_ABORTED)
		force_locks_free(my.segment);
	if (near_panic && (traits & LOCK_WAITS_IN_LWLOCK))
		outlast_stopped_workers();
}

/* A GuardAction.  Only a lock has waits that the guard can see. */
int
escape_if_need_be(const GuardedWait *wait)
{
	my.slot->heartbeat++;

	/* A waiter cannot serve an interrupt, so the leader must let it through. */
	if (InterruptPending)
		my.slot->interrupted = true;
	if (wait != NULL)
		escape_from(wait);
	return (int) (my.segment->patience_ns / TICKS_PER_PATIENCE / NANOS_PER_MS);
}
