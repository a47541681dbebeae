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
 * While we wait, only signal handlers run our code.  Every signal that can end
 * a sleep leads to watch_own_wait(), and a timer sees to it that some come.  If
 * the wait has used up too many sleeps, or the leader has gone silent, we abort
 * the round.  In an aborted round we free the spinlock ourselves, so the next
 * attempt succeeds and the timed loop leaves.
 */
#include "postgres.h"

#include <signal.h>
#include <sys/time.h>

#include "miscadmin.h"
#include "storage/pmsignal.h"

#include "platform/usage.h"
#include "worker/worker.h"

/* A sleep that a signal ends is counted twice, so this errs on the safe side. */
#define MOST_SLEEPS_AND_SIGNALS 600

/* The timer ends a sleep too, so it ticks no more often than the watchdog needs. */
#define TICKS_PER_PATIENCE 3

/*
 * Counts this signal, and the sleeps since the first signal in the same wait.
 *
 * Our own wait loop never PANICs.  An LWLock's waiter may sleep on its semaphore
 * any number of times, so its sleeps are a sign only in an aborted round.  If a
 * stopped worker holds the wait list, the round is aborted long before they run out.
 */
static bool
wait_is_near_panic(uint32 wait_number)
{
	static uint32 watched_wait = 0;
	static int64 sleeps_before;
	static int signals;

	if (my.kind->traits & LOCK_TAKES_DELAY)
		return false;
	if (wait_number != watched_wait)
	{
		watched_wait = wait_number;
		sleeps_before = own_sleep_count();
		signals = 0;
	}
	signals++;
	if ((my.kind->traits & LOCK_WAITS_IN_LWLOCK) &&
		window_phase(&my.segment->window) != PHASE_ABORTED)
		return 2 * signals >= MOST_SLEEPS_AND_SIGNALS;
	return signals + own_sleep_count() - sleeps_before >= MOST_SLEEPS_AND_SIGNALS;
}

static void
abort_round(int sqlstate, const char *message)
{
	if (window_phase(&my.segment->window) != PHASE_ABORTED)
		publish_failure(sqlstate, message);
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
		uint32 pulse = other->pulse;

		while (other->pid != 0 && other->pulse == pulse && PostmasterIsAlive())
		{
			my.slot->pulse++;
			pg_usleep(1000);
		}
	}
}

/* Runs in signal handlers. */
void
watch_own_wait(void)
{
	int saved_errno = errno;
	bool near_panic;

	if (my.segment == NULL)
		return;
	my.slot->pulse++;

	/* A waiter cannot serve an interrupt, so the leader must let it through. */
	if (InterruptPending)
		my.slot->interrupted = true;
	if (my.slot->wait_number % 2 == 0)
		return;

	near_panic = wait_is_near_panic(my.slot->wait_number);
	if (near_panic)
		abort_round(ERRCODE_LOCK_NOT_AVAILABLE,
					"too many signals or sleeps while it waited for the lock");
	else if (clock_ns() - (int64) pg_atomic_read_u64(&my.segment->leader_seen_at) >
			 my.segment->patience_ns)
		abort_round(ERRCODE_OPERATOR_INTERVENTION, "the calling backend stopped responding");

	if (window_phase(&my.segment->window) == PHASE_ABORTED)
		segment_force_locks_free(my.segment, my.side, my.kind);
	if (near_panic && (my.kind->traits & LOCK_WAITS_IN_LWLOCK))
		outlast_stopped_workers();
	errno = saved_errno;
}

static void
on_tick(SIGNAL_ARGS)
{
	watch_own_wait();
}

static void
tick_every(int64 nanoseconds)
{
	struct timeval period = {(time_t) (nanoseconds / NANOS_PER_SEC),
							 (suseconds_t) (nanoseconds % NANOS_PER_SEC / NANOS_PER_US)};

	setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

/* Once connected, a worker needs none of the server's timeouts, so SIGALRM is ours. */
void
start_watching_own_waits(void)
{
	pqsignal(SIGALRM, on_tick);
	tick_every(my.segment->patience_ns / TICKS_PER_PATIENCE);
}

void
stop_watching_own_waits(void)
{
	tick_every(0);
}
