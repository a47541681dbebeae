/*
 * clock.h
 *	  Time, and what this process has used of the CPU.
 */
#ifndef PLATFORM_CLOCK_H
#define PLATFORM_CLOCK_H

#include <time.h>

#define NANOS_PER_US INT64CONST(1000)
#define NANOS_PER_MS INT64CONST(1000000)
#define NANOS_PER_SEC INT64CONST(1000000000)

typedef struct ProcessUsage
{
	int64 cpu_ns;
	int64 context_switches;
	int64 page_faults;
} ProcessUsage;

/* Monotonic, comparable between processes, and safe in a signal handler. */
static inline int64
clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NANOS_PER_SEC + now.tv_nsec;
}

extern int64 clock_step_ns(void);
extern ProcessUsage process_usage(void);

#endif /* PLATFORM_CLOCK_H */
