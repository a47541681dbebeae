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

Meter *
meter_create(const Leader *leader)
{
	const Segment *segment = leader->crew.segment;
	Meter *meter = palloc0(sizeof(Meter));

	for (int side = 0; side < segment->side_count; side++)
	{
		const CpuList *pinned = &leader->records[side].cpus;

		/* The leader of a ring works too, on a CPU of its own. */
		if (pinned->count == 0 || leader->crew.sides[side].workload.pattern != PATTERN_TIGHT)
		{
			allowed_cpus(&meter->cpus);
			break;
		}
		for (int i = 0; i < pinned->count; i++)
			if (cpulist_position(&meter->cpus, pinned->cpus[i]) < 0)
				meter->cpus.cpus[meter->cpus.count++] = pinned->cpus[i];
	}
	return meter;
}

static int64
our_cpu_ns(Segment *segment)
{
	int64 total_ns = process_cpu_ns(MyProcPid);

	for (int worker = 0; worker < segment->workers; worker++)
		total_ns += process_cpu_ns(segment_slot(segment, worker)->pid);
	return total_ns;
}

void
meter_start(Meter *meter, Segment *segment)
{
	if (meter->at != 0)
		return;
	meter->our_cpu_ns = our_cpu_ns(segment);
	meter->times = cpu_times(&meter->cpus);
	meter->at = clock_ns();
}

/* The files are not ours, so they may hold anything. */
static int64
plausible(double nanoseconds)
{
	return (int64) fmax(fmin(nanoseconds, 1e14), -1e14);
}

void
meter_stop(Meter *meter, Segment *segment)
{
	int64 wall_ns = clock_ns() - meter->at;
	CpuTimes times;

	if (meter->at == 0)
		return;
	times = cpu_times(&meter->cpus);
	meter->counted.metered_ns += wall_ns;
	meter->counted.meter_readings += times.cpus;
	meter->counted.stolen_ns += plausible(times.stolen_ns - meter->times.stolen_ns);
	meter->counted.foreign_ns += wall_ns * times.cpus -
		plausible(times.unused_ns - meter->times.unused_ns) -
		(our_cpu_ns(segment) - meter->our_cpu_ns);
	meter->at = 0;
}
