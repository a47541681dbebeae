/*
 * window.h
 *	  The phases of a slice, kept in one word that every worker watches.
 *
 * The protocol:
 *
 * 1. While every worker is between slices, the leader writes the slice's
 *	  lengths, the locks and each worker's CPU.  It then opens the slice with a
 *	  compare-and-swap on "control", which is a full barrier.  A worker that
 *	  sees the new slice number issues a read barrier before it reads those.
 * 2. GATHER lasts until every worker is at work, SETTLE and MEASURE for their
 *	  lengths.  A worker that sees between two operations that a phase's time is
 *	  up moves the word on.  The leader never ends those two: it would preempt a
 *	  lock holder to do so, and it would cut off a stall that the side must pay
 *	  for.  If a phase is overdue, it only prods the workers to look.
 * 3. In DRAIN each worker writes its results, and then adds itself to the
 *	  segment's "drained", again a full barrier.  The leader reads the results
 *	  once that count is complete, after a read barrier.
 *
 * Anyone may move the word to ABORTED at any time, from a signal handler too.
 */
#ifndef SEGMENT_WINDOW_H
#define SEGMENT_WINDOW_H

#include "port/atomics.h"

#include "platform/compiler.h"

typedef enum Phase
{
	PHASE_GATHER,
	PHASE_SETTLE,
	PHASE_MEASURE,
	PHASE_DRAIN,
	PHASE_FINISHED, /* the round is over */
	PHASE_ABORTED /* likewise, and no phase ever follows */
} Phase;

/* The parts of "control".  Any change to it makes the timed loop return. */
#define CONTROL_PHASE(control) ((Phase) (7 & (control)))
#define CONTROL_STAND_BACK 8 /* leave the lock to those who already wait */
#define CONTROL_PROD 16 /* means nothing, and is flipped for that change */
#define CONTROL_SLICE_SHIFT 5
#define CONTROL_SLICE(control) ((control) >> CONTROL_SLICE_SHIFT)

/* The length of a phase that only the leader ends. */
#define ENDLESS (PG_INT64_MAX / 2)

typedef struct Window
{
	pg_atomic_uint32 control;
	char alone_in_its_line[CACHE_LINE];

	/* The leader writes these before it opens the slice. */
	int64 length_ns[PHASE_DRAIN];

	/*
	 * Whoever moved the word on writes the new phase's time just afterwards, so
	 * readers must expect a 0 for a moment.
	 */
	pg_atomic_uint64 began_at[PHASE_DRAIN + 1];

	/* Any worker sets this.  MEASURE lasts until then, so that no rate is 0. */
	volatile bool has_acquisition;
} Window;

extern void window_init(Window *window);
extern void window_open(Window *window, int64 settle_ns, int64 measure_ns);
extern void window_advance(Window *window, Phase from);
extern Phase window_overdue_phase(Window *window, int64 now);
extern void window_prod(Window *window);
extern void window_close(Window *window, Phase last);
extern void window_stand_back(Window *window, bool stand_back);
extern int64 window_began_at(Window *window, Phase phase);

static inline Phase
window_phase(Window *window)
{
	return CONTROL_PHASE(pg_atomic_read_u32(&window->control));
}

#endif /* SEGMENT_WINDOW_H */
