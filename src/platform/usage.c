/*
 * usage.c
 *	  Who has had the CPUs, by the kernel's count.
 */
#include "c.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "platform/clock.h"
#include "platform/sysfile.h"
#include "platform/usage.h"

/* The columns of a CPU's line in /proc/stat. */
enum
{
	STAT_IDLE = 3,
	STAT_STEAL = 7
};

static int64
read_clock(clockid_t clock)
{
	struct timespec used;

	return clock_gettime(clock, &used) == 0 ? used.tv_sec * NANOS_PER_SEC + used.tv_nsec : 0;
}

/* Fills in the fields of a tally that the kernel keeps for this process. */
Tally
own_usage(void)
{
	struct rusage used;

	getrusage(RUSAGE_SELF, &used);
	return (Tally){
		.cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID),
		.context_switches = used.ru_nvcsw + used.ru_nivcsw,
		.voluntary_switches = used.ru_nvcsw,
		.page_faults = used.ru_minflt + used.ru_majflt,
		.ready_ns = own_ready_ns(),
	};
}

/* Time spent on a run queue.  The file stays open, as this is read in every slice. */
int64
own_ready_ns(void)
{
	static bool tried = false;
	static int file;
	char text[96];
	ssize_t length;
	const char *second;

	if (!tried)
		file = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
	tried = true;
	length = file >= 0 ? pread(file, text, sizeof(text) - 1, 0) : 0;
	text[Max(length, 0)] = '\0';
	second = strchr(text, ' ');
	return second != NULL ? strtoll(second, NULL, 10) : 0;
}

/* Safe in a signal handler. */
int64
own_sleep_count(void)
{
	struct rusage used;

	getrusage(RUSAGE_SELF, &used);
	return used.ru_nvcsw;
}

int64
process_cpu_ns(pid_t pid)
{
#ifdef __linux__
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) == 0)
		return read_clock(clock);
#endif
	return 0;
}

static void
add_cpu_line(CpuTimes *times, const char *line)
{
	double tick_ns = NANOS_PER_SEC / (double) sysconf(_SC_CLK_TCK);

	for (int column = 0; column <= STAT_STEAL; column++)
	{
		double nanoseconds;

		line += strcspn(line, " ");
		line += strspn(line, " ");
		nanoseconds = (double) Max(leading_number(line), 0) * tick_ns;
		if (column >= STAT_IDLE)
			times->unused_ns += nanoseconds;
		if (column == STAT_STEAL)
			times->stolen_ns += nanoseconds;
	}
	times->cpus++;
}

CpuTimes
cpu_times(const CpuList *cpus)
{
	FILE *file = sysfile_open("/proc/stat");
	CpuTimes times = {0};
	char line[SYSFILE_LINE];

	if (file == NULL)
		return times;
	while (sysfile_next_line(file, line) && strncmp(line, "cpu", 3) == 0)
	{
		int64 cpu = leading_number(line + 3);

		if (cpu >= 0 && cpu < MAX_CPUS && cpulist_position(cpus, (int) cpu) >= 0)
			add_cpu_line(&times, line);
	}
	fclose(file);
	return times;
}
