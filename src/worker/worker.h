/*
 * worker.h
 *	  What the parts of a background worker share.
 */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "locks/guard.h"
#include "operations/operation.h"

/* Signal handlers and callbacks read this, so it is global. */
typedef struct Worker
{
	Segment *segment; /* NULL before it is mapped, and on the way out */
	WorkerSlot *slot;
	int number; /* from 0 */
	Participant *sides;
	Participant *running; /* the side of the slice under way, or of the last one */
} Worker;

extern Worker my;

/* worker.c.  PGDLLEXPORT is empty before PostgreSQL 16. */
extern __attribute__((visibility("default"))) void
test_spinlock_contention_worker(Datum segment_handle);
extern __attribute__((visibility("default"))) void test_spinlock_contention_cleaner(Datum database);
extern void connect_as_caller(void);
extern void publish_failure(const ErrorData *error);

/* life.c */
extern void work_through_round(dsm_segment *mapping);
extern void find_sides(dsm_segment *mapping, int number);
extern void clean_sides_up(void);
extern void attend(void);
extern void check_leader(int64 now);
extern void sleep_at_gate(long milliseconds);

/* slices.c */
extern void work_slices(void);

/* turns.c */
extern void take_turns(dsm_segment *mapping);

/* escape.c */
extern int escape_if_need_be(const GuardedWait *wait);

#endif /* WORKER_WORKER_H */
