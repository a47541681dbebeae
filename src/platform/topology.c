/*
 * topology.c
 *	  Reads from /sys which CPUs share a core, a cache, a socket and a node.
 *
 * The kernel's own core_id and cache id repeat from socket to socket, and its
 * package id may be -1.  So this goes by the sets of CPUs that share each thing.
 */
#include "c.h"

#include <dirent.h>

#include "platform/affinity.h"
#include "platform/sysfile.h"
#include "platform/topology.h"

#define CPUS "/sys/devices/system/cpu"
#define NODES "/sys/devices/system/node"
#define MOST_CACHES_OF_A_CPU 16

/* The favoured cores of one kind are up to a tenth faster than the rest. */
#define SLOW_CORE_SPEED 0.85

/* Reading takes thousands of system calls on a big machine, so it is kept. */
static Topology topology;
static char read_for[MAXPGPATH + SYSFILE_LINE];

static const char *
cpu_path(char path[MAXPGPATH], int cpu, const char *name)
{
	snprintf(path, MAXPGPATH, CPUS "/cpu%d/%s", cpu, name);
	return path;
}

/* A set is given as a list and as a mask, but some machines have only one of them. */
static bool
read_cpu_set(const char *folder, const char *list_name, const char *mask_name, CpuList *set)
{
	char path[MAXPGPATH];
	char line[SYSFILE_LINE];

	snprintf(path, sizeof(path), "%s/%s", folder, list_name);
	if (sysfile_first_line(path, line))
		return cpulist_parse(line, set);
	snprintf(path, sizeof(path), "%s/%s", folder, mask_name);
	return sysfile_first_line(path, line) && cpulist_parse_mask(line, set);
}

static bool
read_cache_sharers(int cpu, CpuList *set)
{
	char folder[MAXPGPATH] = "";
	int64 highest = 0;

	for (int index = 0; index < MOST_CACHES_OF_A_CPU; index++)
	{
		char path[MAXPGPATH];
		int64 level;

		snprintf(path, sizeof(path), CPUS "/cpu%d/cache/index%d/level", cpu, index);
		level = sysfile_number(path);
		if (level > highest)
			strlcpy(folder, path, strlen(path) - strlen("level"));
		highest = Max(highest, level);
	}
	return highest > 0 && read_cpu_set(folder, "shared_cpu_list", "shared_cpu_map", set);
}

static bool
read_sharers(Level level, int cpu, CpuList *set)
{
	char folder[MAXPGPATH];

	cpu_path(folder, cpu, "topology");
	if (level == LEVEL_CORE)
		return read_cpu_set(folder, "thread_siblings_list", "thread_siblings", set);
	if (level == LEVEL_SOCKET)
		return read_cpu_set(folder, "core_siblings_list", "core_siblings", set);
	return read_cache_sharers(cpu, set);
}

static void
assign_place(Level level, const CpuList *set, int place)
{
	for (int i = 0; i < set->count; i++)
		topology.place[level][set->cpus[i]] = (int16) place;
}

static void
read_nested_level(Level level)
{
	int places = 0;

	for (int i = 0; i < topology.online.count; i++)
	{
		int cpu = topology.online.cpus[i];
		CpuList set;

		if (topology.place[level][cpu] == UNKNOWN_PLACE && read_sharers(level, cpu, &set))
			assign_place(level, &set, places++);
	}
}

static void
read_nodes(void)
{
	char folder[MAXPGPATH];
	DIR *nodes = sysfile_path(NODES, folder) ? opendir(folder) : NULL;
	struct dirent *entry;

	if (nodes == NULL)
		return;
	while ((entry = readdir(nodes)) != NULL)
	{
		int64 node =
			strncmp(entry->d_name, "node", 4) == 0 ? leading_number(entry->d_name + 4) : -1;
		CpuList set;

		snprintf(folder, sizeof(folder), NODES "/%s", entry->d_name);
		if (node >= 0 && node < MAX_NODES && read_cpu_set(folder, "cpulist", "cpumap", &set))
			assign_place(LEVEL_NODE, &set, (int) node);
	}
	closedir(nodes);
}

/* Goes by one measure of speed, if every CPU has it.  Returns true if some are slow. */
static bool
read_kinds(const char *measure)
{
	static int64 speeds[MAX_CPUS];
	int64 fastest = 0;
	bool any_slow = false;

	for (int i = 0; i < topology.online.count; i++)
	{
		char path[MAXPGPATH];

		speeds[i] = sysfile_number(cpu_path(path, topology.online.cpus[i], measure));
		if (speeds[i] <= 0)
			return false;
		fastest = Max(fastest, speeds[i]);
	}
	for (int i = 0; i < topology.online.count; i++)
	{
		bool slow = (double) speeds[i] < SLOW_CORE_SPEED * (double) fastest;

		topology.place[LEVEL_KIND][topology.online.cpus[i]] = slow ? SLOW_CORE : FAST_CORE;
		any_slow |= slow;
	}
	return any_slow;
}

const Topology *
machine_topology(void)
{
	char online[SYSFILE_LINE];
	char key[sizeof(read_for)];

	if (!sysfile_first_line(CPUS "/online", online))
		online[0] = '\0';
	snprintf(key, sizeof(key), "%s:%s", system_root ? system_root : "", online);
	if (strcmp(key, read_for) == 0)
		return &topology;

	memset(topology.place, UNKNOWN_PLACE, sizeof(topology.place));
	if (!cpulist_parse(online, &topology.online))
		allowed_cpus(&topology.online);
	for (int level = LEVEL_CORE; level <= LEVEL_SOCKET; level++)
		read_nested_level((Level) level);
	read_nodes();

	/* On x86 the capacities may be equal even where the cores are not. */
	if (!read_kinds("cpu_capacity"))
		(void) read_kinds("cpufreq/cpuinfo_max_freq");
	strlcpy(read_for, key, sizeof(read_for));
	return &topology;
}

const Topology *
read_topology(void)
{
	read_for[0] = '\0';
	return machine_topology();
}

int
count_places(const Topology *machine, Level level, const CpuList *cpus)
{
	bool seen[MAX_CPUS] = {0};
	int count = 0;

	for (int i = 0; i < cpus->count; i++)
	{
		int place = machine->place[level][cpus->cpus[i]];

		if (place == UNKNOWN_PLACE)
			return -1;
		count += !seen[place];
		seen[place] = true;
	}
	return count;
}

void
cpus_in_place(const Topology *machine, Level level, int place, const CpuList *cpus, CpuList *found)
{
	found->count = 0;
	for (int i = 0; i < cpus->count; i++)
		if (machine->place[level][cpus->cpus[i]] == place)
			found->cpus[found->count++] = cpus->cpus[i];
}
