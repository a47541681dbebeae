/*
 * clock.c
 *	  Time, and what this process has used of the CPU.
 */
#include "c.h"

#include <sys/resource.h>

#include "platform/clock.h"

/* The least difference between two readings: resolution or cost of reading. */
int64
clock_step_ns(void)
{
	int64 least = PG_INT64_MAX;

	/* Many tries steady the answer; a coarse clock is plain after a few. */
	for (int i = 0; i < (least > NANOS_PER_US ? 4 : 500); i++)
	{
		int64 before = clock_ns();
		int64 after;

		do
			after = clock_ns();
		while (after == before);
		least = Min(least, after - before);
	}
	return least;
}

ProcessUsage
process_usage(void)
{
	struct rusage used;
	struct timespec cpu;

	getrusage(RUSAGE_SELF, &used);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
	return (ProcessUsage){
		.cpu_ns = cpu.tv_sec * NANOS_PER_SEC + cpu.tv_nsec,
		.context_switches = used.ru_nvcsw + used.ru_nivcsw,
		.page_faults = used.ru_minflt + used.ru_majflt,
	};
}
