/*
 * usage.h
 *	  Who has had the CPUs, by the kernel's count.  What is unknown is 0.
 */
#ifndef PLATFORM_USAGE_H
#define PLATFORM_USAGE_H

#include "common/measurement.h"
#include "platform/cpulist.h"

/* Summed over some CPUs, since the machine started. */
typedef struct CpuTimes
{
	int cpus; /* how many of them the kernel listed */
	double unused_ns; /* idle, in interrupts or stolen: no process had it */
	double stolen_ns;
} CpuTimes;

extern Tally own_usage(void);
extern int64 own_ready_ns(void);
extern int64 own_sleep_count(void);
extern int64 process_cpu_ns(pid_t pid);
extern CpuTimes cpu_times(const CpuList *cpus);

#endif /* PLATFORM_USAGE_H */
