/*
 * meter.c
 *	  What else happened on a round's CPUs while it ran.
 *
 * The kernel says how long each CPU was idle, and how long each of our
 * processes ran.  What is left went to other processes.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "leader/meter.h"
#include "platform/affinity.h"

static void
choose_cpus(const Leader *leader, CpuList *cpus)
{
	for (int side = 0; side < leader->workers.segment->side_count; side++)
	{
		const CpuList *pinned = &leader->records[side].cpus;

		/* The leader of a ring works too, on a CPU of its own. */
		if (pinned->count == 0 || leader->workers.sides[side].side->operation->lead != NULL)
		{
			allowed_cpus(cpus);
			return;
		}
		for (int i = 0; i < pinned->count; i++)
			if (cpulist_position(cpus, pinned->cpus[i]) < 0)
				cpus->cpus[cpus->count++] = pinned->cpus[i];
	}
}

static int64
our_cpu_ns(Segment *segment)
{
	int64 total_ns = process_cpu_ns(MyProcPid);

	for (int worker = 0; worker < segment->workers; worker++)
		total_ns += process_cpu_ns(segment_slot(segment, worker)->pid);
	return total_ns;
}

Meter *
meter_start(const Leader *leader)
{
	Meter *meter = palloc0(sizeof(Meter));

	choose_cpus(leader, &meter->cpus);
	meter->our_cpu_ns = our_cpu_ns(leader->workers.segment);
	meter->times = cpu_times(&meter->cpus);
	meter->started_at = clock_ns();
	return meter;
}

/* The files are not ours, so they may hold anything. */
static int64
plausible(double nanoseconds)
{
	return (int64) fmax(fmin(nanoseconds, 1e14), -1e14);
}

Tally
meter_read(const Meter *meter, Segment *segment)
{
	int64 wall_ns = clock_ns() - meter->started_at;
	CpuTimes times = cpu_times(&meter->cpus);
	int64 own_ns = our_cpu_ns(segment) - meter->our_cpu_ns;

	return (Tally){
		.metered_ns = wall_ns,
		.meter_readings = times.cpus,
		.own_ns = own_ns,
		.stolen_ns = plausible(times.stolen_ns - meter->times.stolen_ns),
		.foreign_ns =
			wall_ns * times.cpus - plausible(times.unused_ns - meter->times.unused_ns) - own_ns,
	};
}
