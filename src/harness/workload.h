/*
 * workload.h
 *	  What the workers do round the lock.
 */
#ifndef HARNESS_WORKLOAD_H
#define HARNESS_WORKLOAD_H

#include "platform/cpulist.h"

#define MAX_WORKERS 1024

#define FIELD_TYPE_TEXT const char *
#define FIELD_TYPE_INT4 int32
#define FIELD_TYPE_INT8 int64
#define FIELD_TYPE_FLOAT8 double
#define FIELD_TYPE_BOOL bool

typedef enum Pattern
{
	PATTERN_TIGHT,
	PATTERN_PIPELINED,
	PATTERN_RING
} Pattern;

typedef enum Stall
{
	STALL_NONE,
	STALL_YIELD,
	STALL_SLEEP,
	STALL_FAULT
} Stall;

/* loops_per_us is 0 until calibrated; spins_per_delay is 0 if it adapts. */
typedef struct Workload
{
#define WORKLOAD_FIELD(name, type, least, most, meaning) FIELD_TYPE_##type name;
#include "harness/workload_fields.h"
#undef WORKLOAD_FIELD
} Workload;

extern void check_range(const char *name, double value, double least, double most);
extern Workload default_workload(const char *pattern);
extern void validate_workload(Workload *workload);
extern void check_workload_fits(const Workload *workload, int workers);
extern void calibrate_workload(Workload *workload, double machine_loops_per_us);
extern Pattern workload_pattern(const Workload *workload);
extern Stall workload_stall(const Workload *workload);
extern bool workload_has_unused_field(const Workload *workload);
extern bool workload_is_plain(const Workload *workload);
extern void workload_cpus(const Workload *workload, CpuList *cpus);

#endif /* HARNESS_WORKLOAD_H */
