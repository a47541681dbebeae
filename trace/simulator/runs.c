/*
 * runs.c
 *	  The machines, and the runs on each.
 *
 * Starting the workers is most of the cost, so the same ones make all runs: one on each machine,
 * and then all again with other random draws.  A run settles, and then counts operations.
 *
 * A run ends by the effort of simulating it, which unlike real time is the same on any host.
 */
#include <stdio.h>

#include "simulator.h"

/* In emulated instructions, for each CPU and for the machine as a whole. */
#define EFFORT_PER_CPU 1.5e6
#define EFFORT_PER_RUN 30e6
#define PASSES 2
#define SETTLING_SHARE 0.25

/* A spinlock's first sleep takes 1 ms, so a longer run would show nothing new. */
#define LONGEST_RUN_NS 40e6

/* Each CPU makes this many operations in a run, on average, however long they are. */
#define FEWEST_OPERATIONS 4

/* With no operation in either of these, the server hangs.  A spinlock's longest sleep is 1 s. */
#define LONGEST_SILENCE_NS 2e9
#define MOST_FRUITLESS_TURNS 3000000

static const Machine machines[] = {{"1 socket, long tenure", 1, 48, 48, 40},
								   {"1 socket, short tenure", 1, 48, 48, 10},
								   {"2 sockets, long tenure", 2, 48, 125, 40},
								   {"2 sockets, short tenure", 2, 48, 125, 10}};

#define MACHINES ((int) (sizeof(machines) / sizeof(machines[0])))

static void
begin_phase(Phase phase)
{
	simulation->phase = phase;
	simulation->phase_began_at = now;
	simulation->effort = 0;
	simulation->counts = (Run){0};
}

bool
is_last_run(void)
{
	return simulation->runs_begun == PASSES * MACHINES;
}

/* Returns false if there is none. */
bool
begin_next_run(void)
{
	if (is_last_run())
		return false;
	simulation->machine = &machines[simulation->runs_begun++ % MACHINES];
	begin_phase(SETTLING);
	return true;
}

static bool
phase_is_over(void)
{
	double share = simulation->phase == SETTLING ? SETTLING_SHARE : 1 - SETTLING_SHARE;
	double effort = EFFORT_PER_RUN + EFFORT_PER_CPU * simulation->cpus;

	return (double) simulation->counts.operations >= share * FEWEST_OPERATIONS * simulation->cpus &&
		((double) simulation->effort >= share * effort ||
		 now - simulation->phase_began_at >= share * LONGEST_RUN_NS);
}

static void
put_run(void)
{
	Run run = simulation->counts;

	snprintf(run.machine, sizeof(run.machine), "%s", simulation->machine->name);
	run.nanoseconds = now - simulation->phase_began_at;
	put_record(&(Record){RECORD_RUN}, &run, sizeof(run));
}

/* Returns false if the run needs no further one. */
bool
end_operation(void)
{
	simulation->last_operation_at = now;
	simulation->turns_since_then = 0;
	simulation->counts.operations++;
	if (simulation->phase != FINISHING && phase_is_over())
	{
		if (simulation->phase == COUNTING)
			put_run();
		begin_phase(simulation->phase == SETTLING ? COUNTING : FINISHING);
	}
	return simulation->phase != FINISHING;
}

/* To be called whenever the turn passes. */
bool
has_stalled(double earliest_clock)
{
	return earliest_clock - simulation->last_operation_at > LONGEST_SILENCE_NS ||
		++simulation->turns_since_then > MOST_FRUITLESS_TURNS;
}
