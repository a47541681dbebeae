/*
 * affinity.c
 *	  The CPUs this process may use, and confining it to some of them.
 */
#include "c.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "platform/affinity.h"
#include "platform/cgroup.h"

#ifdef __linux__
typedef cpu_set_t CpuMask[MAX_CPUS / CPU_SETSIZE];

static CpuMask own_mask;
static bool confined = false;

static bool
read_own_mask(void)
{
	return confined || sched_getaffinity(0, sizeof(own_mask), own_mask) == 0;
}
#endif

void
allowed_cpus(CpuList *list)
{
#ifdef __linux__
	if (read_own_mask())
	{
		list->count = 0;
		for (int cpu = 0; cpu < MAX_CPUS; cpu++)
			if (CPU_ISSET_S(cpu, sizeof(own_mask), own_mask))
				list->cpus[list->count++] = (int16) cpu;
		return;
	}
#endif
	list->count = (int) Max(1, Min(sysconf(_SC_NPROCESSORS_ONLN), MAX_CPUS));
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

bool
confine_to_cpus(const CpuList *cpus)
{
#ifdef __linux__
	CpuMask mask;

	if (cpus == NULL && !confined)
		return true;
	if (!read_own_mask())
		return false;
	CPU_ZERO_S(sizeof(mask), mask);
	for (int i = 0; cpus != NULL && i < cpus->count; i++)
		CPU_SET_S(cpus->cpus[i], sizeof(mask), mask);
	confined = cpus != NULL;
	return sched_setaffinity(0, sizeof(CpuMask), confined ? mask : own_mask) == 0;
#else
	errno = ENOSYS;
	return cpus == NULL;
#endif
}

/* Workers call this for every slice, and mostly it has nothing to do. */
bool
pin_to_cpu(int cpu)
{
	static int pinned_to = ANY_CPU;

	if (cpu == pinned_to)
		return true;
	pinned_to = cpu;
	return confine_to_cpus(cpu == ANY_CPU ? NULL : &(CpuList){1, {(int16) cpu}});
}
