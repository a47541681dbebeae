/*
 * fit.c
 *	  Fitting a workload to this machine: its CPUs, its memory and its speed.
 */
#include "postgres.h"

#include "common/names.h"
#include "leader/fit.h"
#include "platform/topology.h"
#include "worker/work.h"

/* Of a ring's queues, and again of its members' copies of the message. */
#define MAX_RING_BYTES Min(4.0 * 1024 * 1024 * 1024, (double) SIZE_MAX / 8)

/* A false loops_per_us must not stretch the work far past its limit. */
#define MAX_REAL_WORK_NS 15000000

typedef enum PinName
{
	PIN_LIST = -1,
	PIN_NONE,
	PIN_SPREAD,
	PIN_COMPACT
} PinName;

static const char *const pin_names[] = {"none", "spread", "compact", NULL};

static double last_measured_speed = 0;

/* Whether any machine could take it. */
bool
pin_is_valid(const char *pin)
{
	CpuList cpus;

	return find_name(pin, pin_names) != PIN_LIST || cpulist_parse(pin, &cpus);
}

/* The CPUs that workers take in turn; none if they are not pinned. */
void
workload_cpus(const Workload *workload, CpuList *cpus)
{
	PinName pin = (PinName) find_name(workload->pin, pin_names);
	CpuList allowed;

	cpus->count = 0;
	if (pin == PIN_NONE)
		return;
	if (!CAN_PIN)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("pin must be none on this platform"));

	allowed_cpus(&allowed);
	if (pin != PIN_LIST)
	{
		*cpus = allowed;
		order_cpus(cpus, pin == PIN_SPREAD);
		return;
	}
	(void) cpulist_parse(workload->pin, cpus);
	for (int i = 0; i < cpus->count; i++)
		if (cpulist_position(&allowed, cpus->cpus[i]) < 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("pin names CPU %d, which the server may not use", cpus->cpus[i]),
					errdetail("It may use %d CPUs, numbered from %d to %d.", allowed.count,
							  allowed.cpus[0], allowed.cpus[allowed.count - 1]));
}

/* How many different CPUs so many workers get, quotas aside. */
int
cpus_for_workers(const CpuList *pinned, int workers)
{
	int different = 0;

	if (pinned->count == 0)
		return workers;
	for (int i = 0; i < Min(pinned->count, workers); i++)
		different += cpulist_position(pinned, pinned->cpus[i]) == i;
	return different;
}

void
check_workload_fits(const Workload *workload, int workers)
{
	CpuList cpus;
	double members = workers + 1;

	workload_cpus(workload, &cpus);
	if (workload->pattern == PATTERN_TIGHT)
		return;
	if (members * (double) Max(workload->queue_size, (int64) strlen(workload->message)) >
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

void
calibrate_workload(Workload *workload, double loops_per_us)
{
	double longest_ns = (double) Max(workload->hold_ns, workload->think_ns);

	if (workload->loops_per_us == 0)
		workload->loops_per_us = loops_per_us;
	if (longest_ns * workload->loops_per_us / loops_per_us > MAX_REAL_WORK_NS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("loops_per_us %g would make the hold or think time longer than %d ns",
					   workload->loops_per_us, MAX_REAL_WORK_NS),
				errdetail("This machine does about %.0f loops a microsecond.", loops_per_us));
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
