/*
 * guard.c
 *	  How a process keeps watch over its own wait for a lock.
 *
 * The server's perform_spin_delay() ignores interrupts, and PANICs the cluster
 * after 1,000 sleeps in one wait.  While a process is in there, our code runs only
 * in signal handlers.  So a timer interrupts it now and then, and this file works
 * out how long the current wait has lasted.  What to do about a long one is up to
 * the caller: launch/escape.c aborts the round, and take/take.c asks the other
 * clients to stand back.
 */
#include "postgres.h"

#include "port/atomics.h"

#include "locks/guard.h"
#include "platform/alarm.h"
#include "platform/clock.h"
#include "platform/usage.h"

typedef struct Guard
{
	const volatile uint32 *wait_number;
	GuardAction action;
	uint32 watched_wait;
	GuardedWait wait;
	int64 sleeps_before;
	int64 looked_at;
	int period_ms; /* the longest that the action has asked for */
} Guard;

static Guard guard;
static volatile bool on_duty = false;

static int
look(void)
{
	uint32 wait_number = *guard.wait_number;
	int64 now = clock_ns();

	/* If the timer is far overdue, we were stopped, and that is no fault of the lock. */
	int64 passed_ns = Min(now - guard.looked_at, 2 * NANOS_PER_MS * guard.period_ms);

	guard.looked_at = now;
	if (wait_number % 2 == 0)
		return guard.action(NULL);
	if (wait_number != guard.watched_wait)
	{
		guard.watched_wait = wait_number;
		guard.wait = (GuardedWait){0};
		guard.sleeps_before = own_sleep_count();
	}
	else
		guard.wait.length_ns += passed_ns;
	guard.wait.signals++;
	guard.wait.sleeps = own_sleep_count() - guard.sleeps_before;
	return guard.action(&guard.wait);
}

static void
on_timer(void)
{
	int saved_errno = errno;
	int next_look_ms = look();

	guard.period_ms = Max(guard.period_ms, next_look_ms);
	alarm_set(next_look_ms, on_timer);
	errno = saved_errno;
}

void
guard_note_signal(void)
{
	int saved_errno = errno;

	if (on_duty)
		(void) look();
	errno = saved_errno;
}

void
guard_start(const volatile uint32 *wait_number, GuardAction action)
{
	guard = (Guard){wait_number, action};
	pg_compiler_barrier();
	on_duty = true;
	on_timer();
}

void
guard_stop(void)
{
	on_duty = false;
	alarm_cancel();
}
