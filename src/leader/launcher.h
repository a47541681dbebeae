/*
 * launcher.h
 *	  Starting a round's workers, and seeing every one of them gone.
 */
#ifndef LEADER_LAUNCHER_H
#define LEADER_LAUNCHER_H

#include "postmaster/bgworker.h"

#include "segment/segment.h"

/* A crew is the workers of one round.  This is the leader's private record. */
typedef struct Crew
{
	Segment *segment;
	dsm_segment *mapping;
	const Side *sides;
	int launched;
	BackgroundWorkerHandle *handles[MAX_WORKERS];
} Crew;

extern void crew_launch(Crew *crew);
extern void crew_await_ready(Crew *crew);
extern void crew_check(Crew *crew);
extern void crew_nap(int64 nanoseconds);
extern void crew_dismiss(Crew *crew);
extern void crew_abort(Crew *crew);
extern void report_too_few_slots(int wanted, int got);

#endif /* LEADER_LAUNCHER_H */
