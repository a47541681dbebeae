/*
 * attach.h
 *	  What every background worker of ours does, whatever it is there to run.
 */
#ifndef LAUNCH_ATTACH_H
#define LAUNCH_ATTACH_H

#include "locks/guard.h"
#include "segment/segment.h"

/* Signal handlers and callbacks read this, so it is global. */
typedef struct Worker
{
	Segment *segment; /* NULL before it is mapped, and on the way out */
	WorkerSlot *slot;
	int number; /* from 0 */

	/* These two are for a round of slices; see worker/worker.h. */
	struct Participant *sides;
	struct Participant *running; /* the side of the slice under way, or of the last one */
} Worker;

extern Worker my;

/* attach.c.  A worker's main function begins with the first three, in this order. */
extern dsm_segment *attach_to_segment(Datum segment_handle);
extern void connect_worker(void);
extern void report_ready(void);
extern void keep_cluster_spins_per_delay(void);
extern void publish_failure(const ErrorData *error);
extern void attend(void);
extern void check_leader(int64 now);
extern void sleep_at_gate(long milliseconds);

/* escape.c */
extern int escape_if_need_be(const GuardedWait *wait);

#endif /* LAUNCH_ATTACH_H */
