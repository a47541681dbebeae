/*
 * cgroup.c
 *	  The CPU quota that binds this process, in cgroup v1 or v2.
 */
#include "c.h"

#include "platform/cgroup.h"
#include "platform/sysfile.h"

#define MAX_GROUP_DEPTH 64

static void
add_group(CpuQuota *quota, const char *directory)
{
	char path[MAXPGPATH];
	char line[SYSFILE_LINE];
	int64 runtime;
	int64 period;
	double cpus;

	snprintf(path, sizeof(path), "%s/cpu.max", directory);
	if (sysfile_first_line(path, line))
	{
		const char *second = strchr(line, ' ');

		runtime = leading_number(line);
		period = second ? leading_number(second + 1) : -1;
	}
	else
	{
		snprintf(path, sizeof(path), "%s/cpu.cfs_quota_us", directory);
		runtime = sysfile_number(path);
		snprintf(path, sizeof(path), "%s/cpu.cfs_period_us", directory);
		period = sysfile_number(path);
	}
	if (runtime <= 0 || period <= 0)
		return;

	cpus = (double) runtime / (double) period;
	if (quota->cpus == 0 || cpus < quota->cpus)
		quota->cpus = cpus;
	snprintf(path, sizeof(path), "%s/cpu.stat", directory);
	period = sysfile_field_number(path, "nr_throttled");
	quota->throttled_periods += Max(period, 0);
}

/*
 * A limit on any ancestor binds.  Walking up also serves containers that see
 * their host's group name but have their own group mounted as the root.
 */
static void
add_ancestry(CpuQuota *quota, const char *controllers, char *group)
{
	for (int depth = 0; depth < MAX_GROUP_DEPTH; depth++)
	{
		char directory[MAXPGPATH];
		char *slash = strrchr(group, '/');

		snprintf(directory, sizeof(directory), "/sys/fs/cgroup/%s%s", controllers, group);
		if (strcmp(group, "/") != 0)
			add_group(quota, directory);
		if (slash == NULL)
			break;
		*slash = '\0';
	}
}

CpuQuota
cgroup_cpu_quota(void)
{
	CpuQuota quota = {0};
	FILE *file = sysfile_open("/proc/self/cgroup");
	char line[SYSFILE_LINE];

	if (file == NULL)
		return quota;

	/* Lines read "id:controllers:group", and v2 names no controllers. */
	for (int lines = 0; lines < 64 && sysfile_next_line(file, line); lines++)
	{
		char *controllers = strchr(line, ':');
		char *group = controllers ? strchr(++controllers, ':') : NULL;

		if (group == NULL)
			continue;
		*group++ = '\0';
		if (*controllers == '\0' || has_word(controllers, "cpu", ","))
			add_ancestry(&quota, controllers, group);
	}
	fclose(file);
	return quota;
}
