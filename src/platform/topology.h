/*
 * topology.h
 *	  The CPUs this process may use, and pinning to them.
 */
#ifndef PLATFORM_TOPOLOGY_H
#define PLATFORM_TOPOLOGY_H

#include "platform/cpulist.h"
#include "platform/features.h"

#define ANY_CPU (-1)

extern void allowed_cpus(CpuList *list);
extern int usable_cpu_count(void);
extern void order_cpus(CpuList *list, bool cores_first);
extern bool count_cores(int *cores, int *threads_per_core);
extern bool pin_to_cpu(int cpu);

#endif /* PLATFORM_TOPOLOGY_H */
