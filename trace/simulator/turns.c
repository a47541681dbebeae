/*
 * turns.c
 *	  Passes the turn to the CPU whose clock is the earliest.
 *
 * Before the start, each worker has one turn, in which it connects and warms up.  After each run,
 * all wait for each other.  A queue at one lock can last for ever once it has formed, so without
 * that break all runs would repeat the luck of the first.
 */
#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "simulator.h"

/* The CPUs start a run at random moments within this time, and the time that they think. */
#define START_SPREAD_NS 5000.0

double others_clock;

static void
let_run(int cpu)
{
	uint32_t *word = &simulation->cpu[cpu].may_run;

	__atomic_store_n(word, 1, __ATOMIC_SEQ_CST);
	(void) syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static void
end_simulation(void)
{
	simulation->has_ended = true;
	for (int cpu = 0; cpu < simulation->cpus; cpu++)
		let_run(cpu);
}

/* Returns -1 if there is no other. */
static int
earliest_but(int left_out)
{
	int earliest = -1;

	for (int cpu = 0; cpu < simulation->cpus; cpu++)
		if (cpu != left_out &&
			(earliest < 0 || simulation->clocks[cpu] < simulation->clocks[earliest]))
			earliest = cpu;
	return earliest;
}

/*
 * The server's signals wait while we do.  So if a worker dies, another must
 * notice.  A timeout makes a wait dearer, so only the first two keep that watch.
 */
static void
await_turn(void)
{
	uint32_t *word = &simulation->cpu[me].may_run;
	int next;

	while (!__atomic_exchange_n(word, 0, __ATOMIC_SEQ_CST))
	{
		bool is_late = syscall(SYS_futex, word, FUTEX_WAIT, 0,
							   me < 2 ? &(struct timespec){1} : NULL, NULL, 0) != 0 &&
			errno == ETIMEDOUT;

		for (int cpu = 0; is_late && cpu < simulation->cpus; cpu++)
			if (simulation->cpu[cpu].process != 0 && kill(simulation->cpu[cpu].process, 0) != 0)
				end_simulation();
	}
	if (simulation->has_ended)
	{
		is_simulated = false;
		use_virtual_clocks(false);
		return;
	}
	next = earliest_but(me);
	now = simulation->clocks[me];
	others_clock = next < 0 ? INFINITY : simulation->clocks[next];
}

/* The turn passes fastest if all workers share one real CPU, and if waking one preempts nobody. */
static void
share_one_real_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(strtol(plugin_argument("real_cpu"), NULL, 10), &cpus);
	(void) sched_setaffinity(0, sizeof(cpus), &cpus);
	(void) sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

void
arrive(int cpu, int cpus)
{
	me = cpu;
	simulation->cpus = cpus;
	simulation->cpu[me].process = getpid();
	share_one_real_cpu();
	if (__atomic_add_fetch(&simulation->arrived, 1, __ATOMIC_SEQ_CST) == cpus)
		let_run(0);
	await_turn();
}

static void
spread_starts(double thinking_ns)
{
	for (int cpu = 0; cpu < simulation->cpus; cpu++)
	{
		simulation->clocks[cpu] = now + (START_SPREAD_NS + thinking_ns) * random_factor(1) / 2;
		simulation->cpu[cpu].has_finished = false;
		simulation->lived_ns -= simulation->clocks[cpu];
	}
	simulation->finished = 0;
}

void
await_start(double thinking_ns)
{
	is_simulated = true;
	if (me + 1 == simulation->cpus)
	{
		(void) begin_next_run();
		spread_starts(thinking_ns);
	}
	let_run(me + 1 < simulation->cpus ? me + 1 : earliest_but(-1));
	await_turn();
}

/* Says where the CPUs that have not finished wait, and has the postmaster take the server down. */
static void
report_hang(void)
{
	for (const Cpu *cpu = simulation->cpu; cpu < simulation->cpu + simulation->cpus; cpu++)
		if (!cpu->has_finished)
			put_hang(cpu->last_wait);
	flush_records();
	end_simulation();
	_exit(2);
}

/* "clock" is when this CPU can run again. */
static void
give_up_turn(double clock)
{
	int next;

	simulation->clocks[me] = clock;
	simulation->effort += EFFORT_OF_A_TURN;
	next = earliest_but(-1);
	if (has_stalled(simulation->clocks[next]))
		report_hang();
	let_run(next);
	await_turn();
}

void
pass_turn(void)
{
	give_up_turn(now);
}

/* With a "key", another CPU may end the sleep. */
void
sleep_until(double deadline, uint64_t key)
{
	Cpu *cpu = &simulation->cpu[me];

	simulation->counts.sleeps++;
	cpu->sleeps_on = key;
	cpu->asleep_since = now;
	cpu->last_wait = wait_before_sleep(key);
	give_up_turn(deadline);
	if (is_simulated)
		charge_sleep(cpu->last_wait, now - cpu->asleep_since);
	cpu->sleeps_on = 0;
}

void
wake(int cpu)
{
	double awake_at =
		fmax(now, simulation->cpu[cpu].asleep_since) + WAKE_UP_NS * random_factor(0.1);

	simulation->cpu[cpu].sleeps_on = 0;
	simulation->clocks[cpu] = fmin(simulation->clocks[cpu], awake_at);
	others_clock = fmin(others_clock, awake_at);
}

/* Returns when the next run begins, or when there is none. */
void
finish_run(double thinking_ns)
{
	simulation->cpu[me].has_finished = true;
	simulation->lived_ns += now;

	/* Each writes while it has the turn, so that no two are in the stream at once. */
	if (is_last_run())
		put_counted_blocks(0);
	flush_records();
	if (++simulation->finished < simulation->cpus)
		give_up_turn(INFINITY);
	else if (begin_next_run())
	{
		spread_starts(thinking_ns);
		give_up_turn(simulation->clocks[me]);
	}
	else
	{
		put_delays(simulation->lived_ns);
		flush_records();
		end_simulation();
		await_turn();
	}
}
