/*
 * counting.c
 *	  A worker's steps under the tracer.
 *
 * On a large machine, other workers run between two operations of any one.  On a
 * small one, a worker makes thousands in a row, and no cache line need move.  So here
 * only one worker runs at a time, for one step, whatever the number of CPUs.  That
 * also makes the order of all accesses known, and the same in every run.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "operations/path.h"
#include "worker/turns.h"

/* The fewest laps, and the instructions that one worker's counted steps should stay below. */
#define FEWEST_LAPS 2
#define INSTRUCTIONS_PER_WORKER 1200000

/* Returns the instructions that the step took. */
static uint64
step_in_turn(Participant *me, StepPurpose purpose)
{
	Mark mark = {MARK_STEP, .address = me->side->operation->counted_function(me),
				 .purpose = purpose};

	await_others_asleep();
	send_mark(&mark);
	me->side->operation->step(me);
	if (mark.instructions == 0)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the server does not run under the tracer"),
				errhint("tools/bench sharing and tools/patch start one that does."));
	if (InterruptHoldoffCount != 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("\"%s\" left interrupts held off", me->side->name));
	return mark.instructions;
}

/*
 * A slow operation gets fewer laps, and so does each of many workers.  That goes by its
 * instructions, which unlike its time are the same in every run.
 */
static int
laps_for(uint64 instructions)
{
	int laps = my.segment->turns.most_laps;

	instructions *= Max(my.segment->workers / 64, 1);
	while (laps > FEWEST_LAPS && laps * instructions > INSTRUCTIONS_PER_WORKER)
		laps /= 2;
	return laps;
}

/* Fills the model's caches.  Returns the number of laps to count. */
static int
warm_up(Participant *me)
{
	Turns *turns = &my.segment->turns;
	uint64 least = PG_UINT64_MAX;
	int laps = 0;

	for (int lap = 0; lap < Max(laps / 2, FEWEST_LAPS); lap++)
	{
		uint64 instructions;

		await_turn();
		instructions = step_in_turn(me, STEP_WARM_UP);
		least = Min(least, instructions);
		if (my_rank == 0)
			turns->laps = laps_for(least);
		laps = turns->laps;
		pass_turn();
	}
	return laps;
}

/* Parsing and planning take long to trace, and a prepared statement has done with them after a few runs. */
static bool
joins_untraced(const Participant *me)
{
	return me->side->path != NULL && me->side->path->runs_sql;
}

static void
count_side(Participant *me)
{
	const Operation *operation = me->side->operation;
	int laps;

	await_turn();
	if (my_rank == 0)
	{
		my.segment->current_side = me->side_number;
		send_mark(&(Mark){MARK_SIDE, me->side_number});
		CALL_OPERATION(open_slice, me);
	}
	seed_servers_random_numbers();

	/* A path's join may touch what its steps will, and the model must know who did so last. */
	if (!joins_untraced(me))
	{
		send_mark(&(Mark){MARK_STEP, .address = address_for_tracer(operation->join)});
		operation->join(me);
	}
	CALL_OPERATION(enter_slice, me);
	pass_turn();

	laps = warm_up(me);
	for (int lap = 0; lap < laps; lap++)
	{
		await_turn();
		(void) step_in_turn(me, lap < laps / 2 ? STEP_FIRST_HALF : STEP_SECOND_HALF);
		pass_turn();
	}

	await_turn();
	send_mark(&(Mark){MARK_SIDE_END, has_drawn_random_numbers()});
	if (me->side_number == my.segment->side_count - 1)
		send_mark(&(Mark){MARK_DEPARTURE});
	CALL_OPERATION(leave_slice, me);
	pass_turn();
}

void
count_sides(void)
{
	Participant *const end = my.sides + my.segment->side_count;

	for (Participant *me = my.sides; me < end; me++)
	{
		if (!joins_untraced(me))
			continue;
		my.segment->current_side = me->side_number;
		warm_up_alone(me);
		CALL_OPERATION(leave_slice, me);
	}
	start_being_traced(MARK_WORKER, my_rank);
	pass_turn();

	for (Participant *me = my.sides; me < end; me++)
		count_side(me);
}
