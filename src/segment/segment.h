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

/* The shared memory that a side asks for.  Any of the sizes may be 0. */
typedef struct SideMemory
{
	Size common_size; /* at an address that the sides use in turn, so that none has a better one */
	int node; /* the NUMA node for that part, or -1 */
	Size own_size;
	Size queue_size; /* of each queue in its ring */
} SideMemory;

/* What a worker needs in order to make its own copy of a Side, and the side's results. */
typedef struct SharedSide
{
	Size name_offset;
	Workload workload; /* without its text fields */
	Size message_size;
	int64 operations_before; /* see RoundPlan */
	SideMemory memory;
	Size common_offset;
	Size own_offset;
	Size queues_offset; /* 0 if it has no ring */
	Size workers_offset; /* of a SideWorker for each */

	/* Whoever closes a slice adds its times. */
	Tally times;

	/* Each worker adds to these with atomic operations, before it counts itself as reported. */
	Tally totals;
	WaitHistogram waits;
	volatile bool unproven;
} SharedSide;

typedef struct SideWorker
{
	int cpu; /* the leader writes this before it opens the first slice */
	int64 operations; /* the worker writes this before it counts itself as reported */
} SideWorker;

/* Each worker has one, in cache lines of its own. */
typedef struct WorkerSlot
{
	/*
	 * The worker writes these at any time, some in signal handlers, and others
	 * read them with no barrier: a stale value only delays a decision.
	 */
	volatile uint32 wait_number; /* odd while it waits for the lock */
	volatile uint32 heartbeat; /* keeps rising unless the process is stopped */
	volatile uint32 progress; /* keeps rising unless it is caught inside an operation */
	volatile sig_atomic_t interrupted; /* it has an interrupt to serve */
	volatile bool attached; /* stays true after it has left */

	/* The worker sets these, and then after a write barrier "pid". */
	Latch *latch;
	const volatile uint32 *wait_event;
	volatile pid_t pid; /* 0 before it attaches and after it leaves */

	/* The worker writes these, for the whole slice, before it counts itself as drained. */
	int64 writes;
	int64 torn_reads;
	Tally in_slice; /* the kernel's counts and its measured operations */
	int64 left_at;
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
	char detail[512];
	char hint[256];
} WorkerFailure;

/* Whom the workers of a path stand in for. */
typedef struct Caller
{
	Oid database; /* InvalidOid if no side needs one */
	Oid login_role;
	Oid borrowed_role; /* of a SECURITY DEFINER function that it is in, or InvalidOid */
	bool disposable_cluster;
	int starvation_limit_ms;
} Caller;

/* For a round under the tracer or the simulator, which has no slices.  The worker whose turn it is writes these; see worker/turns.c. */
typedef struct Turns
{
	int most_laps; /* the leader sets this, which is 0 in any other round */
	volatile int laps; /* that the current side gets */
	volatile uint32 turn;
	volatile int holder; /* the number of the worker that last began a turn */
	volatile bool are_simulated;
} Turns;

/* The locks that workers may be waiting for. */
typedef struct SharedLocks
{
	int kind_number;
	Size offset;
	int count; /* 0 if there are none */
	Size stride;
} SharedLocks;

typedef struct Segment
{
	Window window;
	char apart_from_the_window[CACHE_LINE];
	uint32 layout; /* guards against a library replaced in mid-session */
	int workers;
	int side_count;
	int slice_count;
	uint64 seed;
	bool unlisted; /* the call is too brief for anyone to look for it in pg_stat_activity */
	Latch *leader_latch;
	int64 patience_ns; /* a process silent for longer is taken to be stopped */
	int64 timetable_ends_at; /* 0 if there is none */
	Caller caller;
	Turns turns;

	/* Whoever opens a slice writes this first, as does a worker that joins or sets up a side. */
	volatile int current_side;

	/* This is written only while no worker is near a lock. */
	SharedLocks locks;

	/* The leader writes this whenever it wakes. */
	pg_atomic_uint64 leader_seen_at;

	/* The first worker sets this, after a write barrier, once it has set every side up. */
	volatile bool is_set_up;

	/* Workers that have got this far.  Each adds itself, and the last wakes the leader. */
	pg_atomic_uint32 ready;
	pg_atomic_uint32 reported;

	/* The last to report sets this, before it wakes the leader. */
	volatile bool is_cleaned_up;

	/* Workers that sleep until the next slice opens.  Each adds and removes itself. */
	pg_atomic_uint32 sleepers;

	WorkerFailure failure;

	/* Nobody writes these; see futex.h. */
	uint32 cpu_futexes[CPU_FUTEX_WORDS];

	Size session_offset; /* of the caller's, as text; see operations/session.h */
	Size slots_offset;
	Size nodes_offset;
	Size slices_offset; /* the leader writes these before it opens the first */
	SharedSide sides[FLEXIBLE_ARRAY_MEMBER];
} Segment;

typedef struct SegmentPlan
{
	int workers;
	int slice_count;
	uint64 seed;
	int side_count;
	const char *session; /* NULL if no side needs a database */
	const char *names[MAX_SIDES];
	SideMemory memory[MAX_SIDES];
} SegmentPlan;

/* With a NULL "mapping", the segment is in private memory, for a backend that runs alone. */
extern Segment *segment_create(const SegmentPlan *plan, dsm_segment **mapping);
extern Segment *segment_of(dsm_segment *mapping);
extern WorkerSlot *segment_slot(Segment *segment, int worker);
extern shm_mq *segment_queue(Segment *segment, int side, int queue);
extern void segment_wake_workers(Segment *segment);

/* locks.c */
extern void join_lock(Contender *me, const NamedLock *lock, const LoopSettings *settings,
					  Segment *segment, int worker);
extern void force_locks_free(Segment *segment);

#define segment_part(segment, offset) ((void *) ((char *) (segment) + (offset)))
#define segment_slices(segment) ((OwnSlice *) segment_part(segment, (segment)->slices_offset))
#define segment_side_workers(segment, side) \
	((SideWorker *) segment_part(segment, (segment)->sides[side].workers_offset))

#endif /* SEGMENT_SEGMENT_H */
