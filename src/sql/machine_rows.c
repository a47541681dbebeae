/*
 * machine_rows.c
 *	  The rows that describe the machine's CPUs.
 */
#include "postgres.h"

#include "leader/line_latency.h"
#include "platform/affinity.h"
#include "platform/topology.h"
#include "sql/machine_rows.h"

void
add_topology_rows(Rows *rows)
{
	static const char *const columns[] = {"core", "cache", "socket", "node"};
	const Topology *machine = read_topology();
	CpuList allowed;

	allowed_cpus(&allowed);
	for (int i = 0; i < machine->online.count; i++)
	{
		int cpu = machine->online.cpus[i];
		int kind = machine->place[LEVEL_KIND][cpu];

		set_integer(rows, "cpu", cpu);
		for (int level = LEVEL_CORE; level <= LEVEL_NODE; level++)
			if (machine->place[level][cpu] != UNKNOWN_PLACE)
				set_integer(rows, columns[level], machine->place[level][cpu]);
		if (kind != UNKNOWN_PLACE)
			set_text(rows, "kind", kind == SLOW_CORE ? "slow" : "fast");
		set_integer(rows, "usable", cpulist_position(&allowed, cpu) >= 0);
		add_row(rows);
	}
}

void
add_latency_rows(Rows *rows, int pairs_per_distance)
{
	for (int distance = 0; distance < DISTANCE_COUNT; distance++)
	{
		CpuPair pairs[MOST_PAIRS_PER_DISTANCE];
		int count = sample_pairs((Distance) distance, pairs_per_distance, pairs);

		for (int i = 0; i < count; i++)
		{
			set_text(rows, "distance", distance_names[distance]);
			set_integer(rows, "first_cpu", pairs[i].first);
			set_integer(rows, "second_cpu", pairs[i].second);
			set_number(rows, "latency_ns", line_latency_ns(pairs[i]));
			add_row(rows);
		}
	}
}
