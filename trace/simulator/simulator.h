/*
 * simulator.h
 *	  A plugin that runs a server's workers in virtual time, each on a CPU of its own.
 *
 * Each worker has a clock, which its instructions advance.  Only the worker whose clock is the
 * earliest runs, so one real CPU is enough, and nothing depends on how busy that is.  A cache
 * line serves one transfer at a time, and the queue at a line is what makes a lock collapse.
 * The server's own code does all the spinning, queueing and sleeping.
 *
 * The workers are processes.  What they share lies in one mapping that is made before the
 * postmaster forks, and only the worker that has the turn touches it.
 *
 * docs/simulation.md states the model, and says where each cost comes from.
 */
#ifndef SIMULATOR_SIMULATOR_H
#define SIMULATOR_SIMULATOR_H

#include <math.h>
#include <sys/types.h>

#include "../plugin.h"

/* All times are in nanoseconds. */
#define INSTRUCTION_NS 0.3
#define ATOMIC_NS 5.0 /* or a fence */
#define PAUSE_NS 20.0
#define CLOCK_READING_NS 25.0
#define SYSTEM_CALL_NS 500.0
#define WAKE_UP_NS 10000.0
#define TIMER_SLACK_NS 50000.0

/* A CPU may run this far ahead of the others, which saves most changes of turn. */
#define SLACK_NS 20.0

/* What a change of turn costs the real CPU, in emulated instructions. */
#define EFFORT_OF_A_TURN 1000

typedef struct Machine
{
	const char *name;
	int sockets;
	double transfer_ns; /* of a line within a socket */
	double remote_transfer_ns;
	double tenure_ns; /* for which a CPU keeps a line that it has fetched in order to write */
} Machine;

/* An access by which a CPU waits, or has waited. */
typedef struct Wait
{
	uint64_t place;
	Site site;
} Wait;

typedef struct Cpu
{
	uint32_t may_run; /* a futex */
	pid_t process;
	uint64_t sleeps_on; /* a futex's place, or ON_ITS_LATCH; 0 if nobody can wake it */
	double asleep_since;
	bool has_finished;
	Wait last_wait;
} Cpu;

#define ON_ITS_LATCH 1

typedef enum Phase
{
	SETTLING,
	COUNTING,
	FINISHING /* each CPU ends the operation that it is in */
} Phase;

typedef struct Simulation
{
	/* turns.c */
	int cpus;
	int arrived;
	int finished; /* with the run under way */
	double lived_ns; /* by all CPUs in all runs, once they have finished */
	bool has_ended;
	double clocks[MOST_TRACED_WORKERS]; /* infinite for a CPU that sleeps until it is woken */
	Cpu cpu[MOST_TRACED_WORKERS];

	/* runs.c */
	const Machine *machine;
	int runs_begun;
	Phase phase;
	double phase_began_at;
	uint64_t effort; /* in this phase */
	Run counts; /* likewise */
	double last_operation_at;
	uint64_t turns_since_then;
	unsigned short random[3];
} Simulation;

extern Simulation *simulation;

/* About this process. */
extern int me; /* its CPU */
extern bool is_simulated; /* its instructions take time */
extern double now;

/* simulator.c */
extern void *shared_by_all(size_t size);
extern double random_factor(double most_deviation);

/* turns.c */
extern double others_clock;
extern void arrive(int cpu, int cpus);
extern void await_start(double thinking_ns);
extern void pass_turn(void);
extern void sleep_until(double deadline, uint64_t key);
extern void wake(int cpu);
extern void finish_run(double thinking_ns);

static inline void
let_earlier_cpus_run(void)
{
	if (now > others_clock + SLACK_NS)
		pass_turn();
}

/* runs.c */
extern bool begin_next_run(void);
extern bool is_last_run(void);
extern bool end_operation(void);
extern bool has_stalled(double earliest_clock);

/* lines.c */
extern double tenure_ends_at;
extern double may_spin_until;
extern void prepare_lines(void);
extern bool access_line(const Instruction *instruction, uint64_t address, uint64_t place,
						bool writes);
extern void pause_cpu(void);
extern void begin_attempt(void);
extern void await_own_stores(void);
extern void forget_last_access(void);
extern Wait wait_before_sleep(uint64_t futex);
extern void charge_sleep(Wait wait, double nanoseconds);
extern void put_hang(Wait wait);
extern void put_delays(double all_cpus_ns);

/* kernel.c */
extern void use_virtual_clocks(bool on);

#endif /* SIMULATOR_SIMULATOR_H */
