/*
 * window.h
 *	  The phases of a slice, kept in one word that every worker watches.
 *
 * A slice must be timed only while all workers are at work, and nobody may be
 * preempted to start or end it, as that could be the holder of the lock.  So the
 * workers run the slices themselves, and the leader sleeps.  The protocol:
 *
 * 1. While everyone is between slices, one process prepares the next slice and
 *	  opens it with a compare-and-swap on "control", which is a full barrier.  A
 *	  worker that sees the new slice number issues a read barrier.
 * 2. GATHER lasts until every worker is at work, SETTLE and MEASURE for their
 *	  lengths.  A worker that sees between two operations that a phase's time is
 *	  up moves the word on.  A stall therefore lengthens the slice of the side that
 *	  caused it.  If a phase is overdue, the leader only reminds workers to look.
 * 3. A quick slice is shorter than one of s_lock()'s sleeps, so it must not end
 *	  while a worker sleeps.  It has a ROLL_CALL, which is still measured: each
 *	  worker answers between two operations, and goes on working.  If all answer
 *	  promptly, nobody is asleep, and the slice ends in the state in which the
 *	  next one begins.  Otherwise the roll is called again.
 * 4. In DRAIN each worker writes its results, and then adds itself to "drained",
 *	  again a full barrier.  The last one checks the slice, and does step 1.
 *
 * Anyone may move the word to ABORTED at any time, from a signal handler too.
 */
#ifndef SEGMENT_WINDOW_H
#define SEGMENT_WINDOW_H

#include "port/atomics.h"

#include "common/units.h"
#include "platform/compiler.h"

typedef enum Phase
{
	PHASE_GATHER,
	PHASE_SETTLE,
	PHASE_MEASURE,
	PHASE_ROLL_CALL,
	PHASE_DRAIN,
	PHASE_FINISHED, /* the round is over */
	PHASE_ABORTED /* likewise, and no phase ever follows */
} Phase;

#define phase_is_measured(phase) ((phase) == PHASE_MEASURE || (phase) == PHASE_ROLL_CALL)

/* The parts of "control".  Any change to it makes the timed loop return. */
#define CONTROL_PHASE(control) ((Phase) (7 & (control)))
#define CONTROL_STAND_BACK 8 /* leave the lock to those who already wait */
#define CONTROL_REMINDER 16 /* means nothing, and is flipped for that change */
#define CONTROL_NEW_ROLL 32 /* is flipped whenever the roll is called again */
#define CONTROL_SLICE_SHIFT 6
#define CONTROL_SLICE(control) ((int) ((control) >> CONTROL_SLICE_SHIFT))

/* One of this server's slices, with the times that a timetable gives it, or else 0. */
typedef struct OwnSlice
{
	int side;
	bool warm_up;
	bool quick;
	int64 settle_ns;
	int64 measure_ns;
	int64 starts_at;
	int64 next_starts_at; /* of whichever server comes next */
} OwnSlice;

typedef struct Window
{
	pg_atomic_uint32 control;
	char alone_in_its_line[CACHE_LINE];

	/* Whoever opens the slice writes this first. */
	OwnSlice slice;

	/*
	 * Whoever moved the word on writes the new phase's time just afterwards, so
	 * readers must expect a 0 for a moment.
	 */
	pg_atomic_uint64 began_at[PHASE_DRAIN + 1];

	/* Any worker sets this.  MEASURE lasts until then, so that no rate is 0. */
	volatile bool has_operation;

	/* The processes that have got this far in the slice.  Each adds itself. */
	char apart_from_the_counts[CACHE_LINE];
	pg_atomic_uint32 gathered;
	pg_atomic_uint32 answered;
	pg_atomic_uint32 drained;
} Window;

extern void window_init(Window *window);
extern void window_open(Window *window, int number, const OwnSlice *slice);
extern void window_advance(Window *window, Phase from);
extern void window_answer_roll_call(Window *window, int workers);
extern Phase window_overdue_phase(Window *window, int64 now);
extern void window_remind(Window *window);
extern void window_close(Window *window, Phase last);
extern void window_stand_back(Window *window, bool stand_back);
extern int64 window_began_at(Window *window, Phase phase);

/*
 * The leader takes a worker's CPU for a time that grows with the workers, so its naps do too.  On
 * a path it looks at wait events, at no multiple of a slice's length.
 */
static inline int64
leaders_nap_ns(bool on_a_path, int workers)
{
	return Min((on_a_path ? 7 : 20) + workers / 3 * 2, 97) * NANOS_PER_MS;
}

/* A patch may make pg_atomic_read_u32() dearer, and must not be charged for our use of it. */
static ALWAYS_INLINE uint32
read_control(pg_atomic_uint32 *control)
{
	return sizeof(*control) == sizeof(uint32) ? *(volatile uint32 *) control
											  : pg_atomic_read_u32(control);
}

static inline Phase
window_phase(Window *window)
{
	return CONTROL_PHASE(pg_atomic_read_u32(&window->control));
}

/* Counted from 1.  It is 0 before the first slice, and one more than the last after that. */
static inline int
window_slice_number(Window *window)
{
	return CONTROL_SLICE(pg_atomic_read_u32(&window->control));
}

/* Returns true for the last of so many processes to get here. */
static inline bool
arrive(pg_atomic_uint32 *arrivals, int expected)
{
	return pg_atomic_add_fetch_u32(arrivals, 1) == (uint32) expected;
}

static inline bool
all_arrived(pg_atomic_uint32 *arrivals, int expected)
{
	return pg_atomic_read_u32(arrivals) >= (uint32) expected;
}

#endif /* SEGMENT_WINDOW_H */
