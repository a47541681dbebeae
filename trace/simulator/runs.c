/*
 * runs.c
 *	  The machines, and the runs on each.
 *
 * Starting the workers is most of the cost, so they go on without a break while the machine
 * changes under them.  A run settles, and then counts operations.  The machines come up twice:
 * from the kindest to the harshest, and back.  A spinlock near its collapse has two steady states,
 * and the two directions can find both.
 *
 * A run ends by the effort of simulating it, which unlike real time is the same on any host.
 */
#include <stdio.h>

#include "simulator.h"

/* In emulated instructions, for each CPU and for the machine as a whole. */
#define EFFORT_PER_CPU 1.5e6
#define EFFORT_PER_RUN 30e6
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
begin_phase(bool is_settling)
{
	simulation->is_settling = is_settling;
	simulation->phase_began_at = now;
	simulation->effort = 0;
	simulation->counts = (Run){0};
}

static void
begin_run(int number)
{
	int machine = number < MACHINES ? number : 2 * MACHINES - 1 - number;

	simulation->run_number = number;
	simulation->machine = machine >= 0 ? &machines[machine] : NULL;
	begin_phase(true);
}

void
start_runs(void)
{
	begin_run(0);
}

static bool
phase_is_over(void)
{
	double share = simulation->is_settling ? SETTLING_SHARE : 1 - SETTLING_SHARE;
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
	flush_records();
}

/* Returns false if no further operation is wanted. */
bool
end_operation(void)
{
	simulation->last_operation_at = now;
	simulation->turns_since_then = 0;
	simulation->counts.operations++;
	if (simulation->run_number == 2 * MACHINES || !phase_is_over())
		return simulation->run_number < 2 * MACHINES;
	if (simulation->is_settling)
		begin_phase(false);
	else
	{
		put_run();
		begin_run(simulation->run_number + 1);
	}
	return true;
}

/* To be called whenever the turn passes. */
bool
has_stalled(double earliest_clock)
{
	return earliest_clock - simulation->last_operation_at > LONGEST_SILENCE_NS ||
		++simulation->turns_since_then > MOST_FRUITLESS_TURNS;
}
