/*
 * worker.h
 *	  A background worker's life, and its work in one slice.
 */
#ifndef HARNESS_WORKER_H
#define HARNESS_WORKER_H

#include "harness/ring.h"

/* PGDLLEXPORT is empty before PostgreSQL 16. */
extern __attribute__((visibility("default"))) void
test_spinlock_contention_worker(Datum segment_handle);

/* worker_slice.c */
extern void prepare_slices(Segment *segment, dsm_segment *mapping, int number);
extern void work_slices(void);

#endif /* HARNESS_WORKER_H */
