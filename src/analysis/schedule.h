/*
 * schedule.h
 *	  How measuring time is cut into rounds and slices, and which worker counts
 *	  are tried.
 */
#ifndef ANALYSIS_SCHEDULE_H
#define ANALYSIS_SCHEDULE_H

#include "platform/clock.h"

#define SHORTEST_SLICE_NS NANOS_PER_MS
#define USUAL_SLICE_NS (5 * NANOS_PER_MS)
#define MAX_DEFAULT_COUNTS 16

typedef struct Schedule
{
	int rounds;
	int turns; /* slices of each side in a round */
	int64 slice_ns;
	int64 settle_ns; /* unmeasured, before each slice */
	bool warm_up; /* a round begins with a brief, unmeasured turn */
} Schedule;

extern Schedule plan_schedule(int64 side_ns, int64 wanted_slice_ns, int workers, int rounds);
extern void shuffle_sides(int *order, int sides, uint64 *random);
extern int default_worker_counts(int cpus, int most, int counts[MAX_DEFAULT_COUNTS]);

#endif /* ANALYSIS_SCHEDULE_H */
