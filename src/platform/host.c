/*
 * host.c
 *	  Facts about the machine and its kernel.  They get pasted on a public
 *	  list, so no line that may hold a host or user name is passed on whole.
 */
#include "c.h"

#include <sys/utsname.h>

#include "platform/affinity.h"
#include "platform/cgroup.h"
#include "platform/clock.h"
#include "platform/cpu_model.h"
#include "platform/host.h"

#define CPUINFO "/proc/cpuinfo"
#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/"

void
put_fact(const FactSink *sink, const char *name, const char *value)
{
	sink->put(sink->state, name, value);
}

/* A negative value is an unknown one. */
void
put_number_fact(const FactSink *sink, const char *name, int64 value)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%lld", (long long) value);
	put_fact(sink, name, value >= 0 ? digits : NULL);
}

static const char *
first_line(const char *path, char *line)
{
	return sysfile_first_line(path, line) ? line : NULL;
}

/* The marked word of a line such as "always [madvise] never". */
static const char *
selected_word(const char *path, char *line)
{
	char *word = sysfile_first_line(path, line) ? strpbrk(line, "[(") : NULL;

	if (word == NULL)
		return NULL;
	word[strcspn(word, "])")] = '\0';
	return word + 1;
}

static const char *
hypervisor(char *line)
{
	if (sysfile_first_line("/sys/hypervisor/type", line))
		return line;
	if (sysfile_first_line(CLOCK_SOURCES "available_clocksource", line) &&
		has_word(line, "kvm-clock", " "))
		return "kvm";
	if (sysfile_field(CPUINFO, "flags", line))
		return has_word(line, "hypervisor", " ") ? "present" : "none";
	if (sysfile_field(CPUINFO, "platform", line))
		return strcmp(line, "PowerNV") == 0 ? "none" : line;
	return NULL;
}

/* The mode that the kernel's saved configuration gives as the default; NULL if there is none. */
static const char *
configured_preemption(void)
{
	static const char *const folders_and_names[][2] = {{"/boot/config-", ""},
													   {"/lib/modules/", "/config"}};
	static const char *const modes[][2] = {{"CONFIG_PREEMPT_RT=y", "PREEMPT_RT"},
										   {"CONFIG_PREEMPT_LAZY=y", "lazy (as built)"},
										   {"CONFIG_PREEMPT=y", "full (as built)"},
										   {"CONFIG_PREEMPT_VOLUNTARY=y", "voluntary (as built)"},
										   {"CONFIG_PREEMPT_NONE=y", "none (as built)"}};
	size_t first = lengthof(modes);
	char line[SYSFILE_LINE];
	char path[MAXPGPATH];
	FILE *file = NULL;

	if (!sysfile_first_line("/proc/sys/kernel/osrelease", line))
		return NULL;
	for (size_t i = 0; file == NULL && i < lengthof(folders_and_names); i++)
	{
		snprintf(path, sizeof(path), "%s%s%s", folders_and_names[i][0], line,
				 folders_and_names[i][1]);
		file = sysfile_open(path);
	}
	if (file == NULL)
		return NULL;
	while (sysfile_next_line(file, line))
		for (size_t i = 0; i < first; i++)
			if (strcmp(line, modes[i][0]) == 0)
				first = i;
	fclose(file);
	return first < lengthof(modes) ? modes[first][1] : NULL;
}

static const char *
preemption(char *line)
{
	/* A kernel that is built for lazy preemption calls itself PREEMPT too. */
	static const char *const build_modes[][2] = {{"PREEMPT_RT", "PREEMPT_RT"},
												 {"PREEMPT_DYNAMIC", "PREEMPT_DYNAMIC"},
												 {"PREEMPT", "full or lazy"}};
	const char *selected = selected_word("/sys/kernel/debug/sched/preempt", line);

	if (selected != NULL)
		return selected;
	if (sysfile_first_line("/proc/cmdline", line))
	{
		char *option = strstr(line, "preempt=");

		/* A kernel that lacks the mode asked for, as Linux 7 may, ignores the option. */
		if (option != NULL && (option == line || option[-1] == ' '))
		{
			option[strcspn(option, " ")] = '\0';
			strlcat(line, " (unconfirmed)", SYSFILE_LINE);
			return option + strlen("preempt=");
		}
	}
	if ((selected = configured_preemption()) != NULL)
		return selected;
	if (!sysfile_first_line("/proc/sys/kernel/version", line))
		return NULL;
	for (size_t i = 0; i < lengthof(build_modes); i++)
		if (has_word(line, build_modes[i][0], " "))
			return build_modes[i][1];
	return "none or voluntary";
}

/* The most on any core, as slow cores may have fewer. */
static int
threads_per_core(const Topology *machine)
{
	int cores = count_places(machine, LEVEL_CORE, &machine->online);
	int most = -1;

	for (int core = 0; core < cores; core++)
	{
		CpuList threads;

		cpus_in_place(machine, LEVEL_CORE, core, &machine->online, &threads);
		most = Max(most, threads.count);
	}
	return most;
}

static const char *
cpu_quota(char *line)
{
	double cpus = cgroup_cpu_quota().cpus;

	if (cpus == 0)
		return sysfile_first_line("/proc/self/cgroup", line) ? "none" : NULL;
	snprintf(line, SYSFILE_LINE, "%.3g", cpus);
	return line;
}

void
describe_host(const FactSink *sink)
{
	char line[SYSFILE_LINE];
	struct utsname kernel;
	bool have_kernel = uname(&kernel) >= 0;
	const Topology *machine = read_topology();

	put_fact(sink, "architecture", have_kernel ? kernel.machine : NULL);
	put_fact(sink, "cpu_model", cpu_model(machine, line));
	put_number_fact(sink, "usable_cpus", usable_cpu_count());
	put_number_fact(sink, "cores", count_places(machine, LEVEL_CORE, &machine->online));
	put_number_fact(sink, "threads_per_core", threads_per_core(machine));
	put_number_fact(sink, "core_kinds", count_places(machine, LEVEL_KIND, &machine->online));
	put_number_fact(sink, "caches", count_places(machine, LEVEL_CACHE, &machine->online));
	put_number_fact(sink, "sockets", count_places(machine, LEVEL_SOCKET, &machine->online));
	put_number_fact(sink, "numa_nodes", count_places(machine, LEVEL_NODE, &machine->online));
	put_number_fact(
		sink, "cache_line_bytes",
		sysfile_number("/sys/devices/system/cpu/cpu0/cache/index0/coherency_line_size"));
	put_fact(sink, "hypervisor", hypervisor(line));
	put_fact(sink, "governor",
			 first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", line));
	put_fact(sink, "cpu_quota", cpu_quota(line));
	if (have_kernel)
		snprintf(line, sizeof(line), "%s %s", kernel.sysname, kernel.release);
	put_fact(sink, "kernel", have_kernel ? line : NULL);
	put_fact(sink, "preemption", preemption(line));
	put_number_fact(sink, "huge_pages_reserved",
					sysfile_field_number("/proc/meminfo", "HugePages_Total"));
	put_number_fact(sink, "huge_page_kb", sysfile_field_number("/proc/meminfo", "Hugepagesize"));
	put_fact(sink, "shmem_thp",
			 selected_word("/sys/kernel/mm/transparent_hugepage/shmem_enabled", line));
	put_fact(sink, "clock_source", first_line(CLOCK_SOURCES "current_clocksource", line));
	put_number_fact(sink, "clock_step_ns", clock_step_ns());
}

bool
clock_is_coarse(void)
{
	char line[SYSFILE_LINE];

	if (sysfile_first_line(CLOCK_SOURCES "current_clocksource", line) &&
		strstr(line, "jiffies") != NULL)
		return true;
	return clock_step_ns() > 500;
}
