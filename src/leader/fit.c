/*
 * fit.c
 *	  Fitting a workload to this machine: its CPUs, its memory and its speed.
 */
#include "postgres.h"

#include "leader/fit.h"
#include "leader/placement.h"
#include "locks/work.h"

/* Of a ring's queues, and again of its members' copies of the message. */
#define MAX_RING_BYTES Min(4.0 * 1024 * 1024 * 1024, (double) SIZE_MAX / 8)

static double last_measured_speed = 0;

void
check_workload_fits(const Workload *workload, int workers)
{
	double members = workers + 1;

	check_pin_fits(workload);
	if (workload->pattern != PATTERN_TIGHT &&
		members * (double) Max(workload->queue_size, (int64) strlen(workload->message)) >
			MAX_RING_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("queue_size and message must be at most %.0f bytes with %d workers",
					   MAX_RING_BYTES / members - 0.5, workers));
}

/* The speed of the work routine, as this backend last measured it. */
double
machine_loops_per_us(void)
{
	if (last_measured_speed == 0)
		last_measured_speed = measure_loops_per_us();
	return last_measured_speed;
}

/* One speed serves all sides, or its error would pass for their difference. */
void
calibrate_sides(Side *sides, int side_count)
{
	double given = sides[0].workload.loops_per_us;

	if (given == 0)
		last_measured_speed = measure_loops_per_us();
	for (int i = 0; i < side_count; i++)
	{
		Workload *workload = &sides[i].workload;

		if (workload->loops_per_us != 0 && workload->loops_per_us != given)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("loops_per_us must be the same in both workloads"),
					errhint("Vary hold_ns or think_ns instead."));
		workload->loops_per_us = given;
		calibrate_workload(workload, machine_loops_per_us());
	}
}
