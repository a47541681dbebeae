/*
 * cgroup.h
 *	  The CPU quota that binds this process, in cgroup v1 or v2.
 */
#ifndef PLATFORM_CGROUP_H
#define PLATFORM_CGROUP_H

typedef struct CpuQuota
{
	double cpus; /* the tightest limit; 0 if there is none */
	int64 throttled_periods; /* since boot, over all enclosing groups */
} CpuQuota;

extern CpuQuota cgroup_cpu_quota(void);

#endif /* PLATFORM_CGROUP_H */
