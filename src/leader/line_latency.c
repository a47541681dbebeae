/*
 * line_latency.c
 *	  The time to pass a cache line between two CPUs.  A contended lock pays it
 *	  at every handover, so it explains where a big machine's curve bends.
 */
#include "postgres.h"

#include "leader/fit.h"
#include "leader/line_latency.h"
#include "leader/progress.h"
#include "leader/round.h"
#include "platform/affinity.h"
#include "platform/topology.h"

/* The median of so many slices passes over those that were disturbed. */
#define SLICES 5
#define SLICE_NS (4 * NANOS_PER_MS)

const char *const distance_names[] = {"core", "cache", "socket", "remote", NULL};

static Distance
distance_between(const Topology *machine, int one, int other)
{
	for (int level = LEVEL_CORE; level <= LEVEL_SOCKET; level++)
		if (machine->place[level][one] == machine->place[level][other] &&
			machine->place[level][one] != UNKNOWN_PLACE)
			return (Distance) level;
	return Min(machine->place[LEVEL_SOCKET][one], machine->place[LEVEL_SOCKET][other]) ==
			UNKNOWN_PLACE
		? UNKNOWN_DISTANCE
		: REMOTE;
}

/* Numbers all pairs at the distance, and takes those at even steps from the first. */
int
sample_pairs(Distance distance, int wanted, CpuPair *pairs)
{
	const Topology *machine = machine_topology();
	CpuList cpus;
	int64 total = 0;
	int found = 0;

	allowed_cpus(&cpus);
	for (int taking = 0; taking < 2; taking++)
	{
		int64 number = 0;

		for (int i = 0; i < cpus.count; i++)
		{
			for (int j = i + 1; j < cpus.count; j++)
			{
				if (distance_between(machine, cpus.cpus[i], cpus.cpus[j]) != distance)
					continue;
				if (taking && found < wanted && number * wanted >= found * total)
					pairs[found++] = (CpuPair){cpus.cpus[i], cpus.cpus[j]};
				number++;
			}
		}
		total = number;
	}
	return found;
}

static int
compare_doubles(const void *left, const void *right)
{
	double a = *(const double *) left;
	double b = *(const double *) right;

	return (a > b) - (a < b);
}

/* Each slice is a side by itself, as a side's slices are added up. */
double
line_latency_ns(CpuPair pair)
{
	Side sides[SLICES];
	Slice slices[SLICES];
	Measurement measured[SLICES];
	double latencies[SLICES];
	Workload workload = default_workload(PATTERN_TIGHT);

	workload.pin = psprintf("%d,%d", pair.first, pair.second);
	for (int i = 0; i < SLICES; i++)
	{
		sides[i] = side_named(RELAY_NAME, &workload);
		slices[i] = (Slice){i, SLICE_NS / 8, SLICE_NS};
	}
	check_workload_fits(&sides[0].workload, 2);
	progress_begin();
	run_local_round(&(LocalSides){sides, SLICES, 2},
					&(RoundPlan){.slices = slices, .slice_count = SLICES}, measured, NULL);
	for (int i = 0; i < SLICES; i++)
		latencies[i] =
			(double) measured[i].tally.elapsed_ns / (double) measured[i].tally.operations;
	qsort(latencies, SLICES, sizeof(double), compare_doubles);
	return latencies[SLICES / 2];
}
