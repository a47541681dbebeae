/*
 * topology.c
 *	  The CPUs this process may use, and pinning to them.
 */
#include "c.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "platform/cgroup.h"
#include "platform/sysfile.h"
#include "platform/topology.h"

typedef struct CpuPlace
{
	int cpu;
	int64 order;
} CpuPlace;

#ifdef __linux__
typedef cpu_set_t CpuMask[MAX_CPUS / CPU_SETSIZE];
#endif

void
allowed_cpus(CpuList *list)
{
	long online = sysconf(_SC_NPROCESSORS_ONLN);

#ifdef __linux__
	CpuMask mask;

	if (sched_getaffinity(0, sizeof(mask), mask) == 0)
	{
		list->count = 0;
		for (int cpu = 0; cpu < MAX_CPUS; cpu++)
			if (CPU_ISSET_S(cpu, sizeof(mask), mask))
				list->cpus[list->count++] = (int16) cpu;
		return;
	}
#endif
	list->count = (int) Max(1, Min(online, MAX_CPUS));
	for (int cpu = 0; cpu < list->count; cpu++)
		list->cpus[cpu] = (int16) cpu;
}

/* How many processes can run flat out: the affinity mask, cut by the quota. */
int
usable_cpu_count(void)
{
	CpuList allowed;
	double quota = cgroup_cpu_quota().cpus;

	allowed_cpus(&allowed);
	if (quota > 0 && quota < allowed.count)
		return Max(1, (int) floor(quota));
	return allowed.count;
}

static bool
read_siblings(int cpu, CpuList *siblings)
{
	char path[MAXPGPATH];
	char line[SYSFILE_LINE];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
			 cpu);
	return sysfile_first_line(path, line) && cpulist_parse(line, siblings);
}

static int
compare_places(const void *left, const void *right)
{
	int64 a = ((const CpuPlace *) left)->order;
	int64 b = ((const CpuPlace *) right)->order;

	return (a > b) - (a < b);
}

/* One thread of every core before any second thread, or core after core. */
void
order_cpus(CpuList *list, bool cores_first)
{
	static CpuPlace places[MAX_CPUS];

	for (int i = 0; i < list->count; i++)
	{
		CpuList siblings;
		int cpu = list->cpus[i];
		int64 core = cpu;
		int64 thread = 0;

		if (read_siblings(cpu, &siblings))
		{
			core = siblings.cpus[0];
			for (int s = 0; s < siblings.count; s++)
				thread += siblings.cpus[s] < cpu && cpulist_position(list, siblings.cpus[s]) >= 0;
		}
		places[i].cpu = cpu;
		places[i].order = cores_first ? thread * MAX_CPUS + core : core * MAX_CPUS + thread;
	}
	qsort(places, list->count, sizeof(CpuPlace), compare_places);
	for (int i = 0; i < list->count; i++)
		list->cpus[i] = (int16) places[i].cpu;
}

/* Of the whole machine, whatever this process may use. */
bool
count_cores(int *cores, int *threads_per_core)
{
	char line[SYSFILE_LINE];
	CpuList online;
	CpuList siblings;

	if (!sysfile_first_line("/sys/devices/system/cpu/online", line) ||
		!cpulist_parse(line, &online))
		return false;
	*cores = *threads_per_core = 0;
	for (int i = 0; i < online.count; i++)
	{
		if (!read_siblings(online.cpus[i], &siblings))
			return false;
		*cores += siblings.cpus[0] == online.cpus[i];
		*threads_per_core = Max(*threads_per_core, siblings.count);
	}
	return true;
}

/* ANY_CPU gives back the mask the process started with.  Sets errno. */
bool
pin_to_cpu(int cpu)
{
#ifdef __linux__
	static CpuMask original;
	static int pinned_to = ANY_CPU;
	CpuMask single;

	if (cpu == pinned_to)
		return true;
	if (pinned_to == ANY_CPU && sched_getaffinity(0, sizeof(original), original) != 0)
		return false;
	CPU_ZERO_S(sizeof(single), single);
	if (cpu != ANY_CPU)
		CPU_SET_S(cpu, sizeof(single), single);
	pinned_to = cpu;
	return sched_setaffinity(0, sizeof(CpuMask), cpu == ANY_CPU ? original : single) == 0;
#else
	errno = ENOSYS;
	return cpu == ANY_CPU;
#endif
}
