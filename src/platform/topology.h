/*
 * topology.h
 *	  Which CPUs share a core, a cache, a socket and a NUMA node.
 */
#ifndef PLATFORM_TOPOLOGY_H
#define PLATFORM_TOPOLOGY_H

#include "platform/cpulist.h"

/* The ways in which CPUs belong together.  The first three nest. */
typedef enum Level
{
	LEVEL_CORE,
	LEVEL_CACHE, /* the last-level one */
	LEVEL_SOCKET,
	LEVEL_NODE,
	LEVEL_KIND,
	LEVEL_COUNT
} Level;

#define UNKNOWN_PLACE (-1)
#define FAST_CORE 0
#define SLOW_CORE 1

typedef struct Topology
{
	CpuList online;

	/*
	 * By level and CPU.  Nodes have the kernel's numbers.  Cores, caches and
	 * sockets are numbered from 0 across the machine, by their lowest CPU.
	 */
	int16 place[LEVEL_COUNT][MAX_CPUS];
} Topology;

/* The first is read afresh.  The second is that again, unless CPUs came or went. */
extern const Topology *read_topology(void);
extern const Topology *machine_topology(void);

/* How many cores, say, these CPUs lie in; -1 if that is unknown for any. */
extern int count_places(const Topology *machine, Level level, const CpuList *cpus);

/* Those of the CPUs that have this place. */
extern void cpus_in_place(const Topology *machine, Level level, int place, const CpuList *cpus,
						  CpuList *found);

#endif /* PLATFORM_TOPOLOGY_H */
