/*
 * turns.c
 *	  How workers take turns, in a round under the tracer or the simulator.
 *
 * A lap gives every worker one turn, in the order of their ranks.  All workers go
 * through the same laps, so one counter of turns tells each when it is due.  A rank
 * goes by the worker's place in the process array, which decides who shares a line
 * with whom.  Its number would not do, as the first to be launched is not always
 * the first to get a place.
 */
#include "postgres.h"

#include <sched.h>

#include "miscadmin.h"
#include "storage/proc.h"

#include "compat.h"
#include "operations/page_names.h"
#include "scratch/receipts.h"
#include "worker/turns.h"

/* A prepared statement settles on its plan after five runs. */
#define STEPS_TO_WARM_UP 8

int my_rank;
static WorkerSlot *ranked[MOST_TRACED_WORKERS];
static uint32 laps_done;

void
await_turn(void)
{
	uint32 mine = laps_done++ * my.segment->workers + my_rank;

	while (my.segment->turns.turn != mine)
		sleep_at_gate(1000);
	pg_read_barrier();
	my.segment->turns.holder = my.number;
}

void
pass_turn(void)
{
	pg_memory_barrier();
	my.segment->turns.turn++;
	SetLatch(ranked[(my_rank + 1) % my.segment->workers]->latch);
}

static int
by_latch(const void *left, const void *right)
{
	const Latch *one = (*(WorkerSlot *const *) left)->latch;
	const Latch *other = (*(WorkerSlot *const *) right)->latch;

	return (one > other) - (one < other);
}

/* A worker's latch lies in its entry of the process array. */
static void
find_ranks(void)
{
	Segment *segment = my.segment;

	if (arrive(&segment->ready, segment->workers))
		segment_wake_workers(segment);
	while (!all_arrived(&segment->ready, segment->workers))
		sleep_at_gate(1000);
	pg_read_barrier();
	for (int worker = 0; worker < segment->workers; worker++)
		ranked[worker] = segment_slot(segment, worker);
	qsort(ranked, segment->workers, sizeof(WorkerSlot *), by_latch);
	while (ranked[my_rank] != my.slot)
		my_rank++;
}

/* What it costs to set another's latch depends on whether that has gone to sleep yet. */
void
await_others_asleep(void)
{
	int64 give_up_at = clock_ns() + NANOS_PER_SEC;

	for (int rank = 0; rank < my.segment->workers; rank++)
	{
		const volatile Latch *latch = ranked[rank]->latch;

		while (rank != my_rank && (latch->is_set || !latch->maybe_sleeping) &&
			   clock_ns() < give_up_at)
			sched_yield();
	}
}

/* Joins the side, enters it and takes a few steps, none of which is watched. */
void
warm_up_alone(Participant *me)
{
	me->side->operation->join(me);
	CALL_OPERATION(enter_slice, me);
	for (int step = 0; step < STEPS_TO_WARM_UP; step++)
		(void) me->side->operation->repeat(me, 1);
}

/* The server draws the length of a spinlock's sleep, and a patch may draw more. */
void
seed_servers_random_numbers(void)
{
	seed_server_random(my.segment->seed * MOST_TRACED_WORKERS + my_rank + 1);
}

/* Since they were seeded. */
bool
has_drawn_random_numbers(void)
{
	uint64 next = server_random();

	seed_servers_random_numbers();
	return server_random() != next;
}

/* Ends only by exiting. */
void
take_turns(dsm_segment *mapping)
{
	Segment *segment = my.segment;
	Mark arrival = {MARK_ARRIVAL, .length = segment->workers,
					.stride = segment->sides[0].workload.think_ns};

	find_ranks();
	arrival.number = my_rank;
	send_mark(&arrival);

	/* Connecting takes further places in shared arrays, in the order of arrival. */
	await_turn();
	segment->seed = arrival.seed;
	connect_as_caller();
	find_sides(mapping, my_rank);
	if (my_rank == 0)
	{
		use_fixed_scratch_numbers();
		prepare_scratch(&segment->caller);
		for (int side = 0; side < segment->side_count; side++)
			CALL_OPERATION(set_up, &my.sides[segment->current_side = side]);
	}
	if (arrival.is_simulated)
		run_simulated(my.sides);
	else
		count_sides();

	await_turn();
	if (my_rank == 0)
	{
		if (OidIsValid(MyDatabaseId))
			name_pages_in_buffers();
		clean_sides_up();
	}
	for (;;)
		sleep_at_gate(1000);
}
