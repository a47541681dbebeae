/*
 * contender.h
 *	  What the timed loop works on: a process's private state, and the layout
 *	  of the locks in shared memory.
 */
#ifndef LOCKS_CONTENDER_H
#define LOCKS_CONTENDER_H

#include "port/atomics.h"

#include "common/workload.h"
#include "locks/delays.h"
#include "locks/traits.h"

/*
 * A cell is one lock and what it protects, in whole cache lines: the lock with
 * room for the counter, a line for the counter when it is kept apart, and then
 * the workload's further lines.
 */
#define CELL_FIXED_LINES 2
#define CELL_SIZE(cache_lines) ((Size) (CELL_FIXED_LINES + (cache_lines)) * CACHE_LINE)
#define COUNTER_OFFSET(colocate) ((colocate) ? MAX_LOCK_SIZE : CACHE_LINE)

typedef struct Counter
{
	uint64 finished;
	uint64 begun; /* ahead of finished in mid-write, for readers to check */
} Counter;

/* A workload in the units of the timed loop, free of pointers. */
typedef struct LoopSettings
{
	bool plain; /* the lean form of the loop will do: no field after "colocate" applies */
	uint32 hold_loops;
	uint32 think_loops;
	int spins_per_delay; /* 0 if it adapts */
	bool sample_waits;
	bool colocate;
	uint32 jitter_loops;
	uint32 cache_lines;
	uint32 locks;
	uint64 read_threshold; /* out of 2^32 */
	Stall stall;
	uint32 stall_every;
	uint32 stall_us;
} LoopSettings;

typedef struct Contender
{
	LockWaiter waiter; /* first, so that lock_contended() can find the rest */
	LoopSettings settings;
	char *cells;
	struct RingMember *ring;

	/* The loop returns as soon as these two differ. */
	pg_atomic_uint32 *control;
	uint32 control_seen;

	/* This goes up as a wait begins and as it ends, so it is odd during one. */
	volatile uint32 *wait_number;

	/* Of the last wait, until after_wait() has seen it.  That is only called if it slept or was timed, and may be NULL. */
	int64 wait_sleeps;
	int64 wait_began_at;
	void (*after_wait)(struct Contender *me, int sleeps, int64 began_at);

	uint64 chain; /* the result of do_work(), which feeds its next call */
	uint32 until_stall; /* acquisitions, the stalled one included */
	char *untouched_page;

	int64 contended;
	int64 reads;
	int64 torn_reads;
} Contender;

/* Makes up to "stint" acquisitions, and returns how many it made. */
typedef uint32 (*TimedLoop)(Contender *me, uint32 stint);

typedef struct LockKind
{
	const char *name;
	const char *description;
	int traits;
	const char *policy; /* its own numbers for the wait loop, or NULL */
	const char *(*lacks)(void); /* returns why it cannot run here, or NULL */
	void (*init)(void *lock);
	void (*force_free)(void *lock); /* does nothing unless that is needed */

	/* These reach the spins_per_delay of the s_lock.c that the kind is linked with. */
	int first_spins;
	void (*set_spins)(int spins_per_delay);
	int (*get_spins)(void);

	TimedLoop tight_loops[2]; /* by [plain] */
	TimedLoop ring_loop;
	TimedLoop pass_messages; /* the ring's own loop, with no workload; see ring/hop.h */

	/* Acquires the free lock and releases it, with nothing of the harness.  This is what gets counted. */
	void (*take_once[2])(void *lock, LockWaiter *me); /* by [shared] */
} LockKind;

extern LoopSettings loop_settings(const Workload *workload);
extern void contender_prepare(Contender *me, const LoopSettings *settings, const SpinDelay *delay,
							  const WaitPolicy *policy, uint64 seed);
extern void require_all_updates(const char *lock, int64 made, int64 counted);
extern void close_wait(Contender *me);
extern void stall_holder(Contender *me);
extern void prepare_next_stall(Contender *me);

#endif /* LOCKS_CONTENDER_H */
