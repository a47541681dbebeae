/*
 * affinity.h
 *	  The CPUs this process may use, and confining it to some of them.
 */
#ifndef PLATFORM_AFFINITY_H
#define PLATFORM_AFFINITY_H

#include "platform/cpulist.h"
#include "common/features.h"

#define ANY_CPU (-1)

/* These two ignore what the functions below have done. */
extern void allowed_cpus(CpuList *list);
extern int usable_cpu_count(void);

/* NULL and ANY_CPU give the process its own CPUs back.  These set errno. */
extern bool confine_to_cpus(const CpuList *cpus);
extern bool pin_to_cpu(int cpu);

#endif /* PLATFORM_AFFINITY_H */
