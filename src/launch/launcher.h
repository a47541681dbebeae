/*
 * launcher.h
 *	  Starting a run's workers, and seeing every one of them gone.
 */
#ifndef LAUNCH_LAUNCHER_H
#define LAUNCH_LAUNCHER_H

#include "postmaster/bgworker.h"

#include "segment/segment.h"

/* The leader's private record of the workers of one round. */
typedef struct Workers
{
	Segment *segment;
	dsm_segment *mapping;
	struct Participant *sides; /* in a round of slices, the leader's own part in each */
	int launched;
	BackgroundWorkerHandle *handles[MAX_WORKERS];
} Workers;

extern void launch_workers(Workers *workers, const char *main_function);
extern void require_all_launched(const Workers *workers);
extern void await_workers_ready(Workers *workers);
extern void check_workers(Workers *workers);
extern void dismiss_workers(Workers *workers);
extern bool abort_workers(Workers *workers);
extern void have_schemas_removed(void);
extern void leader_nap(int64 nanoseconds);
extern void report_too_few_slots(int wanted, int got);

#endif /* LAUNCH_LAUNCHER_H */
