/*
 * broadcast.c
 *	  The path through a condition variable.
 *
 * The workers sleep with a timeout of 0, as nobody might be left to wake them.  So they run all
 * of a waiter's code, up to the system call, but the kernel never has to wake one.
 */
#include "postgres.h"

#include "storage/condition_variable.h"

#include "compat.h"
#include "operations/path.h"

typedef struct Meeting
{
	ConditionVariableMinimallyPadded padded;
	char apart[PG_CACHE_LINE_SIZE];
	volatile bool has_woken_any;
} Meeting;

static void
init_variable(PathWorker *me)
{
	ConditionVariableInit(&((Meeting *) me->shared)->padded.cv);
}

static void
join_queue(PathWorker *me)
{
	ConditionVariablePrepareToSleep(&((Meeting *) me->shared)->padded.cv);
}

/* A broadcast is as rare as it takes for all the others to be in the queue. */
static void
sleep_or_broadcast(PathWorker *me)
{
	Meeting *meeting = me->shared;
	bool has_timed_out = ConditionVariableTimedSleep(&meeting->padded.cv, 0, PG_WAIT_EXTENSION);

	if (!has_timed_out && !meeting->has_woken_any)
		meeting->has_woken_any = true;
	if ((me->steps + me->workers - me->number) % me->workers != 0)
		return;
	ConditionVariableBroadcast(&meeting->padded.cv);
	join_queue(me);
}

static void
leave_queue(PathWorker *me)
{
	(void) ConditionVariableCancelSleep();
}

static bool
woke_a_waiter(PathWorker *me)
{
	return me->workers == 1 || ((Meeting *) me->shared)->has_woken_any;
}

DEFINE_PATH(
	cv_broadcast,
	.stresses = "waits on a condition variable for 0 ms; once in N steps, then wakes all N workers",
	.stands_for = "WAL senders or readers of one page that wait together",
	.source_files = "condition_variable latch", .shared_size = sizeof(Meeting),
	.set_up = init_variable, .enter = join_queue, .step = sleep_or_broadcast, .leave = leave_queue,
	.proof = "a broadcast takes another worker off the queue", .prove = woke_a_waiter);
