/*
 * alarm.c
 *	  One timer, for loops that must not read the clock.  A process has only
 *	  ten timeouts to give to extensions, and never takes one back.
 */
#include "postgres.h"

#include "utils/timeout.h"

#include "platform/alarm.h"

static TimeoutId timeout = MAX_TIMEOUTS;
static void (*volatile on_alarm)(void);

static void
timeout_expired(void)
{
	on_alarm();
}

void
alarm_set(int milliseconds, void (*ring)(void))
{
	if (timeout == MAX_TIMEOUTS)
		timeout = RegisterTimeout(USER_TIMEOUT, timeout_expired);
	on_alarm = ring;
	enable_timeout_after(timeout, milliseconds);
}

void
alarm_cancel(void)
{
	if (timeout != MAX_TIMEOUTS)
		disable_timeout(timeout, false);
}
