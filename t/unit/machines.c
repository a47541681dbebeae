/*
 * machines.c
 *	  Worker counts, the order of CPUs and the warnings, on made-up machines.
 */
#include "postgres_fe.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/default_counts.h"
#include "common/measurement.h"
#include "platform/cpu_order.h"
#include "platform/sysfile.h"
#include "support/child.h"
#include "platform/futex.h"
#include "properties.h"

static bool
default_counts_rise_to_the_limit(void)
{
	int counts[MAX_DEFAULT_COUNTS] = {0};
	int cpus = between(1, 4096);
	int most = between(1, 1024);
	Landmarks marks = {cpus, between(-1, cpus), between(-1, cpus), between(-1, cpus)};
	int found = default_worker_counts(marks, most, counts);
	bool rising = counts[0] == 1;

	for (int i = 1; i < found; i++)
		rising &= counts[i] > counts[i - 1] && counts[i] <= 2 * counts[i - 1];
	return rising && counts[found - 1] == Min(2 * cpus, most);
}

static bool
default_counts_on_two_sockets(void)
{
	static const int expected[] = {1, 2, 4, 8, 12, 16, 24, 32, 47, 48, 96};
	int counts[MAX_DEFAULT_COUNTS] = {0};

	return default_worker_counts((Landmarks){48, 24, 24, 12}, 1024, counts) == lengthof(expected) &&
		memcmp(counts, expected, sizeof(expected)) == 0;
}

static bool
same_cpus(const CpuList *one, const CpuList *other)
{
	return one->count == other->count &&
		memcmp(one->cpus, other->cpus, one->count * sizeof(int16)) == 0;
}

static bool
a_mask_reads_as_its_bits(void)
{
	static CpuList expected;
	static CpuList found;
	const char *text = "";

	expected.count = 0;
	for (int word = 0, words = between(1, 20); word < words; word++)
	{
		uint32 bits = (uint32) between(1, 0xffff) << between(0, 16);

		text = psprintf("%08x%s%s", bits, word > 0 ? "," : "", text);
		for (int bit = 0; bit < 32; bit++)
			if (bits >> bit & 1)
				expected.cpus[expected.count++] = (int16) (32 * word + bit);
	}
	return cpulist_parse_mask(text, &found) && same_cpus(&found, &expected) &&
		!cpulist_parse_mask(psprintf("%sg", text), &found);
}

static bool
a_pin_gives_its_order_and_node(void)
{
	static Pin pin;
	int order = between(PIN_LIST, PIN_ACROSS_SOCKETS);
	int node = between(0, MAX_NODES - 1);
	const char *cpus = order == PIN_LIST ? "3,1-2" : pin_names[order];

	return parse_pin(psprintf("%s@node%d", cpus, node), &pin) && pin.order == order &&
		pin.lock_node == node && parse_pin(cpus, &pin) && pin.lock_node == UNKNOWN_PLACE &&
		!parse_pin(psprintf("%s@node%d", cpus, MAX_NODES + node), &pin) &&
		!parse_pin(psprintf("%s@node%dx", cpus, node), &pin) &&
		!parse_pin(psprintf("%s@%d", cpus, node), &pin);
}

static void
write_cpu_file(const char *name, const char *content)
{
	char *path = psprintf("%s/sys/devices/system/cpu/%s", system_root, name);
	char *folder = pg_strdup(path);
	FILE *file;

	get_parent_directory(folder);
	file = pg_mkdir_p(folder, S_IRWXU) == 0 ? fopen(path, "w") : NULL;
	if (file == NULL || fputs(content, file) < 0 || fclose(file) != 0)
		abort();
}

static void
write_siblings(int cpu, const char *siblings)
{
	write_cpu_file(psprintf("cpu%d/topology/thread_siblings_list", cpu), siblings);
}

static bool
is_ordered_as(const char *allowed, PinOrder order, const char *expected)
{
	static CpuList cpus;
	static CpuList wanted;

	cpulist_parse(allowed, &cpus);
	cpulist_parse(expected, &wanted);
	order_cpus(read_topology(), order, &cpus);
	return same_cpus(&cpus, &wanted);
}

static void
test_cpu_order(void)
{
	system_root = make_scratch_folder();
	write_cpu_file("online", "0-15");
	for (int order = PIN_SPREAD; order <= PIN_ACROSS_SOCKETS; order++)
		report(is_ordered_as("0-3", (PinOrder) order, "0-3"),
			   "CPUs of unknown cores keep their order");

	/* x86 numbers a core's threads far apart. */
	for (int cpu = 0; cpu < 6; cpu++)
		write_siblings(cpu, psprintf("%d,%d", cpu % 3, cpu % 3 + 3));
	report(is_ordered_as("0-5", PIN_SPREAD, "0-5"), "x86: spread takes each core once first");
	report(is_ordered_as("0-5", PIN_COMPACT, "0,3,1,4,2,5"), "x86: compact fills core after core");
	report(is_ordered_as("1-5", PIN_SPREAD, "3,1,2,4,5"),
		   "x86: a thread whose sibling is barred counts as first");

	/* POWER numbers them in a row. */
	for (int cpu = 0; cpu < 8; cpu++)
		write_siblings(cpu, cpu < 4 ? "0-3" : "4-7");
	report(is_ordered_as("0-7", PIN_SPREAD, "0,4,1,5,2,6,3,7"),
		   "POWER: spread takes each core once first");
	report(is_ordered_as("0-7", PIN_COMPACT, "0-7"), "POWER: compact fills core after core");

	/* Two sockets, of which one has the even cores, with two caches each. */
	for (int cpu = 0; cpu < 16; cpu++)
	{
		write_siblings(cpu, psprintf("%d,%d", cpu % 8, cpu % 8 + 8));
		write_cpu_file(psprintf("cpu%d/topology/core_siblings", cpu), cpu % 2 ? "aaaa" : "5555");
		write_cpu_file(psprintf("cpu%d/cache/index0/level", cpu), "3");
		write_cpu_file(psprintf("cpu%d/cache/index0/shared_cpu_map", cpu),
					   psprintf("%x", 0x0505 << (cpu & 5)));
	}
	report(is_ordered_as("0-15", PIN_SPREAD, "0-15"), "spread takes no notice of sockets");
	report(is_ordered_as("0-15", PIN_BY_SOCKET, "0,2,4,6,8,10,12,14,1,3,5,7,9,11,13,15"),
		   "by_socket fills a socket's cores, then their threads");
	report(is_ordered_as("0-15", PIN_BY_CACHE, "0,2,8,10,4,6,12,14,1,3,9,11,5,7,13,15"),
		   "by_cache fills one socket's caches first");
	report(is_ordered_as("0,2,4-7", PIN_ACROSS_SOCKETS, "0,5,2,7,4,6"),
		   "across_sockets alternates while it can");
}

static bool
warns_on_192_cpus(Tally tally, WarningCode code)
{
	tally.elapsed_ns = tally.metered_ns = NANOS_PER_SEC;
	return measurement_warnings(
			   &(Measurement){tally, .fairness = 1, .cpus = 192, .should_wait = true}) &
		WARNING_BIT(code);
}

static bool
a_wait_of_half_a_slice_counts_as_cut(void)
{
	static WaitHistogram waits;
	Measurement side = {{.slices = between(2, 100)}, .waits = &waits};

	side.tally.elapsed_ns = side.tally.slices * 1000;
	waits.longest_ns = between(1, 1000);
	return ((measurement_warnings(&side) & WARNING_BIT(WARN_waits_cut)) != 0) ==
		(waits.longest_ns > 500);
}

static bool
no_two_cpus_share_a_futex_bit(void)
{
	uint32 words[CPU_FUTEX_WORDS] = {0};
	bool apart = true;

	for (uint32 cpu = 0; cpu < MAX_CPUS; cpu++)
	{
		apart &= (words[CPU_FUTEX_WORD(cpu)] & CPU_FUTEX_BIT(cpu)) == 0;
		words[CPU_FUTEX_WORD(cpu)] |= CPU_FUTEX_BIT(cpu);
	}
	return apart;
}

static void
test_warnings_on_a_big_machine(void)
{
	report(warns_on_192_cpus((Tally){.stolen_ns = NANOS_PER_SEC / 2}, WARN_steal) &&
			   !warns_on_192_cpus((Tally){.stolen_ns = 192 * NANOS_PER_MS}, WARN_steal),
		   "192 CPUs: half of one stolen counts, and a thousandth of each does not");
	report(warns_on_192_cpus((Tally){.operations = 192000, .slices = 1000}, WARN_short_run) &&
			   !warns_on_192_cpus((Tally){.operations = 192000, .slices = 40}, WARN_short_run),
		   "192 CPUs: a slice with one operation for each is short");
	report(warns_on_192_cpus((Tally){.operations = 1000000, .sleeps = 20}, WARN_uncontended) &&
			   !warns_on_192_cpus((Tally){.operations = 1000000, .sleeps = 2000}, WARN_uncontended),
		   "192 CPUs: a few sleeps are no contention");
}

void
test_machines(void)
{
	ALWAYS(default_counts_rise_to_the_limit, 5000);
	ALWAYS(default_counts_on_two_sockets, 1);
	ALWAYS(a_mask_reads_as_its_bits, 1000);
	ALWAYS(a_pin_gives_its_order_and_node, 1000);
	ALWAYS(a_wait_of_half_a_slice_counts_as_cut, 1000);
	ALWAYS(no_two_cpus_share_a_futex_bit, 1);
	test_cpu_order();
	test_warnings_on_a_big_machine();
}
