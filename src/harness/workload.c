/*
 * workload.c
 *	  Defaults and checks for a workload.
 */
#include "postgres.h"

#include "compat.h"
#include "harness/names.h"
#include "harness/workload.h"
#include "platform/topology.h"

/* Of a ring's queues, and again of its members' copies of the message. */
#define MAX_RING_BYTES Min(4.0 * 1024 * 1024 * 1024, (double) SIZE_MAX / 8)

/* A false loops_per_us must not stretch the work far past its limit. */
#define MAX_REAL_WORK_NS 15000000

/* In the order of their enums. */
static const char *const patterns[] = {"tight", "pipelined", "ring", NULL};
static const char *const stalls[] = {"none", "yield", "sleep", "fault", NULL};

/* NaN is in no range. */
void
check_range(const char *name, double value, double least, double most)
{
	if (!(value >= least && value <= most))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be between %.15g and %.15g, not %.15g", name, least, most, value));
}

Pattern
workload_pattern(const Workload *workload)
{
	return (Pattern) choose_name("pattern", workload->pattern, patterns);
}

Stall
workload_stall(const Workload *workload)
{
	return (Stall) choose_name("stall", workload->stall, stalls);
}

Workload
default_workload(const char *pattern)
{
	bool tight = choose_name("pattern", pattern, patterns) == PATTERN_TIGHT;

	return (Workload){
		.pattern = pattern,
		.hold_ns = tight ? 50 : 0,
		.think_ns = tight ? 200 : 0,
		.colocate = true,
		.locks = 1,
		.queue_size = 16384,
		.message = "xyzzy",
		.batch = 1,
		.pin = tight && CAN_PIN ? "spread" : "none",
		.stall = "none",
		.stall_every = 1000,
		.stall_us = 100,
	};
}

static bool
pin_is_named(const char *pin)
{
	return strcmp(pin, "none") == 0 || strcmp(pin, "spread") == 0 || strcmp(pin, "compact") == 0;
}

/*
 * Checks how the fields go together, each being within its own range, and
 * gives names their usual spelling.  Nothing here depends on the machine.
 */
void
validate_workload(Workload *workload)
{
	Pattern pattern = workload_pattern(workload);
	CpuList cpus;

	workload->pattern = patterns[pattern];
	workload->stall = stalls[workload_stall(workload)];
	workload->pin = normal_name(workload->pin, strlen(workload->pin));

	if (!pin_is_named(workload->pin) && !cpulist_parse(workload->pin, &cpus))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid pin \"%s\"", workload->pin),
			errhint(
				"Use none, spread, compact, or a list such as 0,2-5 of up to %d CPUs numbered below %d.",
				MAX_CPUS, MAX_CPUS));
	if (workload->queue_size < (int64) shm_mq_minimum_size)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("queue_size must be at least %zu", shm_mq_minimum_size));
	if (workload->batch > 1 && !QUEUES_CAN_BATCH)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("batch needs PostgreSQL 15 or later"),
				errdetail("PostgreSQL 14 flushes every message."));
	if (workload->batch > 1 && pattern != PATTERN_PIPELINED)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("batch must be 1 unless the pattern is pipelined"));
}

/* The CPUs that workers take in turn; none if they are not pinned. */
void
workload_cpus(const Workload *workload, CpuList *cpus)
{
	CpuList allowed;

	cpus->count = 0;
	if (strcmp(workload->pin, "none") == 0)
		return;
	if (!CAN_PIN)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("pin must be none on this platform"));

	allowed_cpus(&allowed);
	if (!cpulist_parse(workload->pin, cpus))
	{
		*cpus = allowed;
		order_cpus(cpus, strcmp(workload->pin, "spread") == 0);
	}
	for (int i = 0; i < cpus->count; i++)
		if (cpulist_position(&allowed, cpus->cpus[i]) < 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("pin names CPU %d, which the server may not use", cpus->cpus[i]),
					errdetail("It may use %d CPUs, numbered from %d to %d.", allowed.count,
							  allowed.cpus[0], allowed.cpus[allowed.count - 1]));
}

void
check_workload_fits(const Workload *workload, int workers)
{
	CpuList cpus;
	double members = workers + 1;

	workload_cpus(workload, &cpus);
	if (workload_pattern(workload) == PATTERN_TIGHT)
		return;
	if (members * (double) Max(workload->queue_size, (int64) strlen(workload->message)) >
		MAX_RING_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("queue_size and message must be at most %.0f bytes with %d workers",
					   MAX_RING_BYTES / members - 0.5, workers));
}

void
calibrate_workload(Workload *workload, double machine_loops_per_us)
{
	double longest_ns = (double) Max(workload->hold_ns, workload->think_ns);

	if (workload->loops_per_us == 0)
		workload->loops_per_us = machine_loops_per_us;
	if (longest_ns * workload->loops_per_us / machine_loops_per_us > MAX_REAL_WORK_NS)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("loops_per_us %g would make the hold or think time longer than %d ns",
				   workload->loops_per_us, MAX_REAL_WORK_NS),
			errdetail("This machine does about %.0f loops a microsecond.", machine_loops_per_us));
}

/* No error, as a control is often the same workload with only its stall taken out. */
bool
workload_has_unused_field(const Workload *workload)
{
	Workload usual = default_workload(workload->pattern);
	Stall stall = workload_stall(workload);

	return (stall == STALL_NONE && workload->stall_every != usual.stall_every) ||
		(stall != STALL_SLEEP && workload->stall_us != usual.stall_us) ||
		(workload->think_ns == 0 && workload->think_jitter_pct != 0) ||
		(workload_pattern(workload) == PATTERN_TIGHT &&
		 (workload->queue_size != usual.queue_size ||
		  strcmp(workload->message, usual.message) != 0));
}

/* Whether the leanest form of the timed loop can run it. */
bool
workload_is_plain(const Workload *workload)
{
	return workload->think_jitter_pct == 0 && workload->cache_lines == 0 && workload->locks == 1 &&
		workload->shared_pct == 0 && workload_stall(workload) == STALL_NONE;
}
