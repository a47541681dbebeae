/*
 * worker.h
 *	  What the parts of a background worker share.
 */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "segment/ring.h"

/* Signal handlers and callbacks read this, so it is global. */
typedef struct Worker
{
	Segment *segment; /* NULL before it is mapped, and on the way out */
	WorkerSlot *slot;
	int number; /* from 0 */
	int side; /* of the slice under way, or of the last one */
	const LockKind *kind; /* of that side */
} Worker;

extern Worker my;

/* worker.c.  PGDLLEXPORT is empty before PostgreSQL 16. */
extern __attribute__((visibility("default"))) void
test_spinlock_contention_worker(Datum segment_handle);
extern void publish_failure(int sqlstate, const char *message);

/* slices.c */
extern void prepare_slices(dsm_segment *mapping);
extern void work_slices(void);

/* escape.c */
extern void start_watching_own_waits(void);
extern void stop_watching_own_waits(void);
extern void watch_own_wait(void);

#endif /* WORKER_WORKER_H */
