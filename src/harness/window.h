/*
 * window.h
 *	  The phases of a slice, kept in one word that every worker watches.
 *
 * Whoever first sees that a phase's time is up moves the word on.  That is
 * nearly always a worker, so the leader need not wake inside the measured
 * window, where it would preempt a lock holder.
 */
#ifndef HARNESS_WINDOW_H
#define HARNESS_WINDOW_H

#include "port/atomics.h"

typedef enum Phase
{
	PHASE_GATHER, /* until every worker is at work */
	PHASE_SETTLE,
	PHASE_MEASURE,
	PHASE_DRAIN, /* until every worker has reported */
	PHASE_FINISHED, /* the round is over */
	PHASE_ABORTED /* likewise, and no phase ever follows */
} Phase;

#define CONTROL_PHASE(control) ((Phase) (7 & (control)))
#define CONTROL_STAND_BACK 8
#define CONTROL_SLICE(control) ((control) >> 4)

/* The length of a phase that only the leader ends. */
#define ENDLESS (PG_INT64_MAX / 2)

typedef struct Window
{
	pg_atomic_uint32 control;
	char alone_in_its_line[PG_CACHE_LINE_SIZE];
	int64 length_ns[PHASE_DRAIN];
	pg_atomic_uint64 began_at[PHASE_DRAIN + 1]; /* 0 until then */
	volatile bool has_acquisition; /* the measured phase lasts until it does */
} Window;

extern void window_init(Window *window);
extern void window_open(Window *window, int64 settle_ns, int64 measure_ns);
extern void window_advance(Window *window, Phase from);
extern void window_keep_time(Window *window, int64 now);
extern void window_close(Window *window, Phase last);
extern void window_stand_back(Window *window, bool stand_back);
extern int64 window_began_at(Window *window, Phase phase);

static inline Phase
window_phase(Window *window)
{
	return CONTROL_PHASE(pg_atomic_read_u32(&window->control));
}

#endif /* HARNESS_WINDOW_H */
