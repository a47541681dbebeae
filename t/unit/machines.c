/*
 * machines.c
 *	  Worker counts and the order of CPUs, on made-up machines.
 */
#include "postgres_fe.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/default_counts.h"
#include "platform/sysfile.h"
#include "platform/topology.h"
#include "support/child.h"
#include "properties.h"

static bool
default_counts_rise_to_the_limit(void)
{
	int counts[MAX_DEFAULT_COUNTS] = {0};
	int cpus = between(1, 4096);
	int most = between(1, 1024);
	int found = default_worker_counts(cpus, most, counts);
	bool rising = counts[0] == 1;

	for (int i = 1; i < found; i++)
		rising &= counts[i] > counts[i - 1] && counts[i] <= 2 * counts[i - 1];
	return rising && counts[found - 1] == Min(2 * cpus, most);
}

static bool
default_counts_on_12_cpus(void)
{
	static const int expected[] = {1, 2, 4, 8, 11, 12, 24};
	int counts[MAX_DEFAULT_COUNTS] = {0};

	return default_worker_counts(12, 1024, counts) == lengthof(expected) &&
		memcmp(counts, expected, sizeof(expected)) == 0;
}

static void
write_siblings(int cpu, const char *siblings)
{
	char *folder = psprintf("%s/sys/devices/system/cpu/cpu%d/topology", system_root, cpu);
	FILE *file = pg_mkdir_p(folder, S_IRWXU) == 0
		? fopen(psprintf("%s/thread_siblings_list", folder), "w")
		: NULL;

	if (file == NULL || fputs(siblings, file) < 0 || fclose(file) != 0)
		abort();
}

static bool
is_ordered_as(const char *allowed, bool cores_first, const char *expected)
{
	static CpuList cpus;
	static CpuList wanted;

	cpulist_parse(allowed, &cpus);
	cpulist_parse(expected, &wanted);
	order_cpus(&cpus, cores_first);
	return cpus.count == wanted.count &&
		memcmp(cpus.cpus, wanted.cpus, cpus.count * sizeof(int16)) == 0;
}

static void
test_cpu_order(void)
{
	system_root = make_scratch_folder();
	report(is_ordered_as("0-3", true, "0-3") && is_ordered_as("0-3", false, "0-3"),
		   "CPUs of unknown cores keep their order");

	/* x86 numbers a core's threads far apart. */
	for (int cpu = 0; cpu < 6; cpu++)
		write_siblings(cpu, psprintf("%d,%d", cpu % 3, cpu % 3 + 3));
	report(is_ordered_as("0-5", true, "0-5"), "x86: spread takes each core once first");
	report(is_ordered_as("0-5", false, "0,3,1,4,2,5"), "x86: compact fills core after core");
	report(is_ordered_as("1-5", true, "3,1,2,4,5"),
		   "x86: a thread whose sibling is barred counts as first");

	/* POWER numbers them in a row. */
	for (int cpu = 0; cpu < 8; cpu++)
		write_siblings(cpu, cpu < 4 ? "0-3" : "4-7");
	report(is_ordered_as("0-7", true, "0,4,1,5,2,6,3,7"),
		   "POWER: spread takes each core once first");
	report(is_ordered_as("0-7", false, "0-7"), "POWER: compact fills core after core");
}

void
test_machines(void)
{
	ALWAYS(default_counts_rise_to_the_limit, 5000);
	ALWAYS(default_counts_on_12_cpus, 1);
	test_cpu_order();
}
