/*
 * kernel.c
 *	  System calls in virtual time: clocks, sleeps, futexes and latches.
 *
 * A plugin cannot skip a call, but it runs before and after each.  So we do the waiting first, in
 * virtual time, and then alter the call's memory such that the real one returns at once.
 */
#include <linux/futex.h>
#include <poll.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "simulator.h"

/* The clocks show the year 2100, so that whatever happened in real time is long ago. */
#define FIRST_SECOND INT64_C(4102444800)

/* Before the start, instructions take no time, and each reading of a clock moves it on. */
#define WARM_UP_READING_NS 1000
#define WARM_UP_NS 1e9

static bool has_virtual_clocks;
static double warm_up_ns;

/* What we have altered for the call under way. */
static struct
{
	void *memory;
	size_t size;
	char original[sizeof(struct itimerval)];
} altered;

/* Timers would go off in real time, so none is set.  No timeout of the server is as short as a run. */
void
use_virtual_clocks(bool on)
{
	has_virtual_clocks = on;
	if (on)
		(void) setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void *
alter(uint64_t address, size_t size)
{
	altered.memory = guest_memory(address);
	altered.size = size;
	memcpy(altered.original, altered.memory, size);
	return altered.memory;
}

/* Both a timespec and a timeval are two words of 64 bits. */
static double
nanoseconds_at(uint64_t address, double unit_ns)
{
	const int64_t *words = guest_memory(address);

	return address == 0 ? INFINITY : (double) words[0] * 1e9 + (double) words[1] * unit_ns;
}

static void
sleep_for(uint64_t address, double unit_ns)
{
	if (address == 0)
		return;
	sleep_until(now + nanoseconds_at(address, unit_ns) + TIMER_SLACK_NS, 0);
	memset(alter(address, sizeof(struct timespec)), 0, sizeof(struct timespec));
}

static void
wake_futex(uint64_t place, int count)
{
	for (; count > 0; count--)
	{
		const Cpu *first = NULL;

		for (const Cpu *cpu = simulation->cpu; cpu < simulation->cpu + simulation->cpus; cpu++)
			if (cpu->sleeps_on == place && (!first || cpu->asleep_since < first->asleep_since))
				first = cpu;
		if (first == NULL)
			return;
		wake((int) (first - simulation->cpu));
	}
}

static void
use_futex(const uint64_t *arguments)
{
	int command = (int) arguments[1] & FUTEX_CMD_MASK;
	uint64_t place = shared_place(arguments[0]);
	uint32_t expected = (uint32_t) arguments[2];
	double timeout;

	if (place == 0)
		return;
	let_earlier_cpus_run();
	if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET)
		wake_futex(place, (int) expected);
	if ((command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || !is_simulated ||
		*(uint32_t *) guest_memory(arguments[0]) != expected)
		return;
	timeout = nanoseconds_at(arguments[3], 1);
	sleep_until(command == FUTEX_WAIT ? now + timeout : timeout - FIRST_SECOND * 1e9 - WARM_UP_NS,
				place);
	if (is_simulated)
		*(uint32_t *) alter(arguments[0], sizeof(uint32_t)) = ~expected;
}

/* A latch is set with a signal, which makes a descriptor of the set readable or ends the real call. */
static void
await_latch(int descriptor, int timeout_ms)
{
	if (timeout_ms != 0 && poll(&(struct pollfd){descriptor, POLLIN}, 1, 0) == 0)
		sleep_until(timeout_ms < 0 ? INFINITY : now + timeout_ms * 1e6, ON_ITS_LATCH);
}

static void
send_signal(pid_t process)
{
	for (int cpu = 0; cpu < simulation->cpus; cpu++)
		if (simulation->cpu[cpu].process == process &&
			simulation->cpu[cpu].sleeps_on == ON_ITS_LATCH)
			wake(cpu);
}

void
on_syscall(const Syscall *call)
{
	const uint64_t *arguments = call->arguments;
	bool reads_clock = call->kind == CALL_CLOCK_GETTIME || call->kind == CALL_GETTIMEOFDAY;

	if (has_virtual_clocks && call->kind == CALL_SETITIMER && arguments[1] != 0)
		memset(alter(arguments[1], sizeof(struct itimerval)), 0, sizeof(struct itimerval));
	if (!is_simulated)
		return;
	now += reads_clock ? CLOCK_READING_NS : SYSTEM_CALL_NS;
	if (call->kind == CALL_NANOSLEEP || call->kind == CALL_CLOCK_NANOSLEEP)
		sleep_for(arguments[call->kind == CALL_NANOSLEEP ? 0 : 2], 1);
	else if ((call->kind == CALL_SELECT || call->kind == CALL_PSELECT) && arguments[0] == 0)
		sleep_for(arguments[4], call->kind == CALL_SELECT ? 1000 : 1);
	else if (call->kind == CALL_FUTEX)
		use_futex(arguments);
	else if (call->kind == CALL_EPOLL_WAIT || call->kind == CALL_EPOLL_PWAIT)
		await_latch((int) arguments[0], (int) arguments[3]);
	else if (call->kind == CALL_KILL && arguments[1] != 0)
	{
		let_earlier_cpus_run();
		send_signal((pid_t) arguments[0]);
	}
}

static void
show_virtual_time(uint64_t address, int unit_ns)
{
	int64_t *words = guest_memory(address);
	int64_t nanoseconds =
		(int64_t) (is_simulated ? WARM_UP_NS + now : (warm_up_ns += WARM_UP_READING_NS));

	words[0] = FIRST_SECOND + nanoseconds / 1000000000;
	words[1] = nanoseconds % 1000000000 / unit_ns;
}

void
on_syscall_return(const Syscall *call, int64_t result)
{
	if (altered.memory != NULL)
		memcpy(altered.memory, altered.original, altered.size);
	altered.memory = NULL;
	if (!has_virtual_clocks || result != 0)
		return;
	if (call->kind == CALL_CLOCK_GETTIME)
		show_virtual_time(call->arguments[1], 1);
	else if (call->kind == CALL_GETTIMEOFDAY && call->arguments[0] != 0)
		show_virtual_time(call->arguments[0], 1000);
}
