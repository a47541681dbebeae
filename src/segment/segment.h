/*
 * segment.h
 *	  The shared memory of one round.
 *
 * The parts are laid out by hand on cache-line boundaries.  shm_toc aligns to
 * 32 bytes, so a lock's neighbours would change with the number of workers.
 *
 * The leader fills the segment in before it registers any worker.  What is
 * written later is marked below; window.h has the order and the barriers.
 */
#ifndef SEGMENT_SEGMENT_H
#define SEGMENT_SEGMENT_H

#include "storage/dsm.h"
#include "storage/latch.h"
#include "storage/shm_mq.h"

#include "common/measurement.h"
#include "locks/kinds.h"
#include "platform/clock.h"
#include "platform/futex.h"
#include "segment/window.h"

/* One of the things being compared: a lock under a workload. */
typedef struct Side
{
	NamedLock lock;
	Workload workload;
} Side;

/* The same as workers see it.  It never changes. */
typedef struct SharedSide
{
	int kind_number;
	int delay_number;
	WaitPolicy policy;
	LoopSettings settings;
	int64 operations_before; /* see RoundPlan */
	int lock_node; /* the NUMA node chosen for its locks, or -1 */
	Size cells_offset; /* sides with one node take turns at the same addresses */
	Size queues_offset; /* of its ring; 0 if it has none */
	Size queue_size;
	int batch;
} SharedSide;

/* Each worker has one, in cache lines of its own. */
typedef struct WorkerSlot
{
	/*
	 * The worker writes these at any time, some in signal handlers, and others
	 * read them with no barrier: a stale value only delays a decision.
	 */
	volatile uint32 wait_number; /* odd while it waits for the lock */
	volatile uint32 pulse; /* keeps rising unless the process is stopped */
	volatile sig_atomic_t interrupted; /* it has an interrupt to serve */
	volatile bool attached; /* stays true after it has left */

	/* The worker sets "latch", and then after a write barrier "pid". */
	Latch *latch;
	volatile pid_t pid; /* 0 before it attaches and after it leaves */

	/* The leader writes this before it opens a slice. */
	int cpu;

	/* The worker writes these before it counts itself as drained. */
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

/*
 * The first error of any worker.  The one that swaps "state" from NO_FAILURE
 * writes the rest, and after a write barrier sets FAILURE_WRITTEN.
 */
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
	uint64 seed;
	bool fleeting; /* over before anyone could look for the workers */
	Latch *leader_latch;
	int64 patience_ns; /* a process silent for longer is taken to be stopped */

	/* The leader writes this before it opens a slice. */
	int current_side;

	/* The leader writes this whenever it wakes. */
	pg_atomic_uint64 leader_seen_at;

	/*
	 * Workers that have got this far.  Each adds itself, and the last wakes the
	 * leader, which clears the latter two before it opens a slice.
	 */
	pg_atomic_uint32 ready;
	pg_atomic_uint32 gathered;
	pg_atomic_uint32 drained;

	WorkerFailure failure;

	/* Nobody writes these; see futex.h. */
	uint32 cpu_futexes[CPU_FUTEX_WORDS];

	Size slots_offset;
	Size nodes_offset;
	Size waits_offset; /* of a histogram for each worker, if a side samples waits */
	SharedSide sides[MAX_SIDES];
} Segment;

extern Segment *segment_create(const Side *sides, const int *lock_nodes, int side_count,
							   int workers, dsm_segment **mapping);
extern Segment *segment_of(dsm_segment *mapping);
extern WorkerSlot *segment_slot(Segment *segment, int worker);
extern QueueNode *segment_nodes(Segment *segment);
extern WaitCounts *segment_waits(Segment *segment, int worker);
extern char *segment_cell(Segment *segment, int side, uint32 lock);
extern shm_mq *segment_queue(Segment *segment, int side, int queue);
extern int segment_ring_owner(Segment *segment, int side);
extern void segment_force_locks_free(Segment *segment, int side, const LockKind *kind);
extern void segment_wake_workers(Segment *segment);

#endif /* SEGMENT_SEGMENT_H */
