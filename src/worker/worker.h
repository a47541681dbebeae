/*
 * worker.h
 *	  What the parts of a worker share that goes through a round of slices, or takes turns under the tracer.
 */
#ifndef WORKER_WORKER_H
#define WORKER_WORKER_H

#include "launch/attach.h"
#include "operations/operation.h"

/* life.c.  PGDLLEXPORT is empty before PostgreSQL 16. */
extern __attribute__((visibility("default"))) void
test_spinlock_contention_worker(Datum segment_handle);
extern __attribute__((visibility("default"))) void test_spinlock_contention_cleaner(Datum database);
extern void connect_as_caller(void);
extern void find_sides(dsm_segment *mapping, int number);
extern void clean_sides_up(void);

/* slices.c */
extern void work_slices(void);

/* turns.c */
extern void take_turns(dsm_segment *mapping);

#endif /* WORKER_WORKER_H */
