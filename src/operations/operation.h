/*
 * operation.h
 *	  What a worker repeats: take a lock, pass a message, or go down a path.
 *
 * The leader, the slices and the safety net are the same for all of these, and
 * reach them only through the callbacks below.  To add one of the server's paths
 * you need none of this; see path.h.
 */
#ifndef OPERATIONS_OPERATION_H
#define OPERATIONS_OPERATION_H

#include "common/experiment.h"
#include "common/slice_needs.h"
#include "operations/side.h"
#include "segment/segment.h"

/* One process's part in one side of a round. */
typedef struct Participant
{
	const Side *side;
	int side_number;
	SharedSide *shared;
	Segment *segment;
	dsm_segment *mapping;
	int number; /* of the worker, from 0; the leader comes after the last */
	void *state; /* the operation's own */

	/* The rest is for workers. */
	WorkerSlot *slot;
	uint32 control_seen; /* the window's control word, as last read */
	int64 stint_began_at;
	uint32 stint; /* kept from slice to slice, as a quick one is over before it could grow from 1 */

	/* Each wait or step that is timed goes into "waits" with this weight.  At 0, none is timed. */
	int64 timing_weight;
	WaitHistogram *waits;
	Tally measured; /* the operation adds what only it can count */
} Participant;

/* Any callback but memory and repeat may be NULL. */
typedef struct Operation
{
	/* Workers connect to the caller's database, and what they make there must be removed. */
	bool in_database;

	/* In the leader, before a round.  Refuses a side that cannot run, and may tidy its workload. */
	void (*accept)(Side *side);
	SideMemory (*memory)(const Side *side);

	/* In the first worker, before any joins.  Makes what the side's workers share. */
	void (*set_up)(Participant *me);

	/* In every worker, before the first slice.  Does all that may fail or allocate. */
	void (*join)(Participant *me);

	/* In whichever process opens a slice, while all others are idle. */
	void (*open_slice)(Participant *me);

	/* In every worker as a slice begins, as it sees each new phase, and as the slice ends. */
	void (*enter_slice)(Participant *me);
	void (*note_phase)(Participant *me, Phase from, Phase to);
	void (*leave_slice)(Participant *me);

	/*
	 * The timed loop.  Makes up to "stint" operations, and returns how many it
	 * made.  Must begin none once the control word differs from control_seen.
	 */
	uint32 (*repeat)(Participant *me, uint32 stint);

	/* One bare operation, and the address of the function in it that the tracer counts.  NULL if it takes a partner. */
	void (*step)(Participant *me);
	uintptr_t (*counted_function)(const Participant *me);

	/* In whichever process closes a slice.  Raises an error if its result is wrong. */
	void (*check)(Participant *me);

	/* In every worker after the last slice.  Returns false if the side did not do what it says. */
	bool (*prove)(Participant *me);

	/* In the last worker to report. */
	void (*clean_up)(Participant *me);

	/*
	 * Where the leader works too, it calls this for as long as a slice lasts.
	 * Works for up to so many milliseconds, and returns true once its part is done.
	 */
	bool (*lead)(Participant *leader, int milliseconds);

	/* In the leader, after a round.  Says what the side's counts mean. */
	void (*describe)(const Participant *leader, Measurement *measurement, TrialFacts *facts);
} Operation;

extern const Operation tight_operation;
extern const Operation ring_operation;
extern const Operation relay_operation;
extern const Operation path_operation;

/* Calls a callback that returns nothing and may be NULL. */
#define CALL_OPERATION(callback, me) \
	((me)->side->operation->callback != NULL ? (me)->side->operation->callback(me) : (void) 0)

#define common_memory(me) ((char *) segment_part((me)->segment, (me)->shared->common_offset))
#define own_memory(me) ((char *) segment_part((me)->segment, (me)->shared->own_offset))

/* participants.c.  A process has one Participant for each side, in an array by side. */
extern Segment *segment_for_sides(const Side *sides, SegmentPlan *plan, dsm_segment **mapping);
extern Participant *make_participants(const Side *sides, Segment *segment, dsm_segment *mapping,
									  int number);

/* hand_over.c */
extern void list_own_slices(Segment *segment, const RoundPlan *plan);
extern void open_slice(Participant *sides, int number);
extern void drain_slice(Participant *sides);

/* scratch_space.c.  One process calls these outside any transaction, before and after all sides. */
extern void prepare_scratch(const Caller *caller);
extern void remove_scratch(const Caller *caller);

#endif /* OPERATIONS_OPERATION_H */
