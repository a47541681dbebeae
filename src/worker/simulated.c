/*
 * simulated.c
 *	  A worker's steps on a simulated CPU.
 *
 * The simulator in trace/simulator decides which worker runs, and for how long.  We only repeat
 * the operation, as in a timed slice, and tell it when each has ended.
 */
#include "postgres.h"

#include "worker/turns.h"

/* do_work() has four instructions in its loop, and the simulator takes 0.3 ns for each. */
#define SIMULATED_LOOPS_PER_US 833

void
run_simulated(Participant *me)
{
	Workload *workload = &unconstify(Side *, me->side)->workload;
	Mark operation = {MARK_OPERATION};

	/* The simulator skips the time between operations, which would take long to emulate. */
	workload->think_ns = 0;
	workload->loops_per_us = SIMULATED_LOOPS_PER_US;
	me->control_seen = read_control(&my.segment->window.control);
	my.segment->turns.are_simulated = true;
	if (my_rank == 0)
	{
		send_mark(&(Mark){MARK_SIDE});
		CALL_OPERATION(open_slice, me);
	}

	/* Whether a signal for our latch is still on its way is the last thing left to chance. */
	ResetLatch(MyLatch);
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, 0, 0);
	seed_servers_random_numbers();
	warm_up_alone(me);
	pass_turn();

	start_being_traced(MARK_WORKER, my_rank);
	do
	{
		(void) me->side->operation->repeat(me, 1);
		send_mark(&operation);
	} while (operation.is_simulated);
	send_mark(&(Mark){MARK_DEPARTURE});

	await_turn();
	CALL_OPERATION(leave_slice, me);
	if (my_rank == my.segment->workers - 1)
		CALL_OPERATION(check, me);
	pass_turn();
}
