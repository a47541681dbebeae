/*
 * segment.h
 *	  The shared memory of one round.
 *
 * The parts are laid out by hand on cache-line boundaries.  shm_toc aligns to
 * 32 bytes, so a lock's neighbours would change with the number of workers.
 */
#ifndef HARNESS_SEGMENT_H
#define HARNESS_SEGMENT_H

#include "storage/dsm.h"
#include "storage/latch.h"
#include "storage/shm_mq.h"

#include "harness/kinds.h"
#include "harness/wait_counts.h"
#include "harness/window.h"
#include "platform/clock.h"

#define MAX_SIDES 64

/* One of the things being compared: a lock under a workload. */
typedef struct Side
{
	NamedLock lock;
	Workload workload;
} Side;

/* The same as workers see it. */
typedef struct SharedSide
{
	char lock_name[NAMEDATALEN];
	LoopSettings settings;
	Size queues_offset; /* of its ring; 0 if it has none */
	Size queue_size;
	int batch;
} SharedSide;

/* What happened in the measured part of a slice. */
typedef struct Tally
{
	int64 acquisitions;
	int64 contended;
	int64 sleeps;
	ProcessUsage usage;
} Tally;

/* A worker writes its own slot, but for "cpu". */
typedef struct WorkerSlot
{
	volatile uint32 wait_number; /* see Contender */
	volatile uint32 pulse; /* goes up whenever it leaves the timed loop */
	volatile sig_atomic_t interrupted; /* it has an interrupt to serve */
	volatile pid_t pid; /* 0 before it attaches and after it leaves */
	volatile bool attached; /* stays true */
	Latch *latch;
	int cpu;

	Tally measured;
	int64 writes; /* this and the next cover the whole slice */
	int64 torn_reads;
} WorkerSlot;

typedef enum FailureState
{
	NO_FAILURE,
	FAILURE_BEING_WRITTEN,
	FAILURE_WRITTEN
} FailureState;

/* The first error of any worker. */
typedef struct WorkerFailure
{
	pg_atomic_uint32 state;
	int worker;
	int sqlstate;
	char message[512];
} WorkerFailure;

typedef struct Segment
{
	Window window;
	uint32 layout; /* guards against a library replaced in mid-session */
	int workers;
	int side_count;
	int current_side;
	uint64 seed;
	Latch *leader_latch;
	int64 patience_ns; /* a process silent for longer is taken to be stopped */
	pg_atomic_uint64 leader_seen_at;

	/* Workers that have got this far; the last wakes the leader. */
	pg_atomic_uint32 ready;
	pg_atomic_uint32 gathered;
	pg_atomic_uint32 drained;

	WorkerFailure failure;

	Size slots_offset;
	Size nodes_offset;
	Size waits_offset; /* 0 unless a side samples waits */
	Size cells_offset; /* all sides take turns at the same addresses */
	SharedSide sides[MAX_SIDES];
} Segment;

extern Segment *segment_create(const Side *sides, int side_count, int workers,
							   dsm_segment **mapping);
extern Segment *segment_of(dsm_segment *mapping);
extern WorkerSlot *segment_slot(Segment *segment, int worker);
extern QueueNode *segment_nodes(Segment *segment);
extern WaitCounts *segment_waits(Segment *segment, int worker);
extern char *segment_cell(Segment *segment, int side, uint32 lock);
extern shm_mq *segment_queue(Segment *segment, int side, int queue);
extern int segment_ring_owner(Segment *segment, int side);
extern void segment_wake_workers(Segment *segment);

#endif /* HARNESS_SEGMENT_H */
