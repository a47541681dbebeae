/*
 * simulation.h
 *	  The real slices, timetable and scheduler, with made-up workers on a made-up machine.
 *
 * Each worker is a coroutine that runs worker/slices.c in virtual time, and has a CPU to itself
 * but for its twin in the other server.  So the true change is known, at any number of workers.
 */
#ifndef SIMULATION_H
#define SIMULATION_H

#include <setjmp.h>

#include "worker/worker.h"

#define MOST_SIMULATED 384
#define SERVERS 2

/* The seed of a machine whose host never pauses it. */
#define QUIET_HOST 0

typedef struct Process
{
	Worker self; /* its "my" */
	int server;
	int64 cpu_ns;
	int64 sleeps;
	bool is_on_cpu;

	/* These are machine.c's own. */
	int64 wakes_at;
	int place; /* in the queue of those to be woken, from 1 */
	void (*main)(void);
	jmp_buf context;
	char *stack;
} Process;

/* machine.c */
extern int64 virtual_now;
extern Process processes[SERVERS][MOST_SIMULATED];
extern Process *current;
extern double chance(void);
extern void new_machine(uint64 seed, int workers, int64 leaders_period_ns, int64 leaders_look_ns);
extern void start_process(Process *process, void (*main)(void), int64 at);
extern void run_processes(void);
extern void compute(double nanoseconds);
extern void spin_for(int64 most_ns);
extern void sleep_for(int64 most_ns);
extern void wake(Process *process, int64 after_ns);
extern bool has_lost_its_cpu(const Process *process);

/* workloads.c */
typedef enum Waiting
{
	SPINS, /* and any spinner may win */
	QUEUES, /* spins, and the first to come wins */
	BACKS_OFF, /* as in s_lock() */
	BLOCKS /* as for an LWLock */
} Waiting;

typedef struct Model
{
	const char *name;
	bool is_path; /* on two servers */
	Waiting waiting;
	double hold_ns;
	double think_ns;
	double locks_per_worker; /* beyond the first lock */
} Model;

extern const Model models[];
extern const Model *model;
extern void clear_locks(int server, int workers);
extern int64 operate(double stretch);
extern void wake_lock_sleepers(int server);

/* servers.c */
extern double side_stretch[SERVERS];
extern bool run_simulated_round(void *timetable, const RoundPlan *plan, Measurement *by_side);

#endif /* SIMULATION_H */
