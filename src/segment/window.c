/*
 * window.c
 *	  The phases of a slice.
 */
#include "postgres.h"

#include "segment/window.h"
#include "platform/clock.h"

/* Slice 0 is the wait for the first real one. */
void
window_init(Window *window)
{
	pg_atomic_init_u32(&window->control, PHASE_DRAIN);
	for (int phase = 0; phase <= PHASE_DRAIN; phase++)
		pg_atomic_init_u64(&window->began_at[phase], 0);
}

/* Only the leader calls this, and only when every worker has drained. */
void
window_open(Window *window, int64 settle_ns, int64 measure_ns)
{
	uint32 control = pg_atomic_read_u32(&window->control);

	/* A run of so many messages is timed by the leader, from its first. */
	Phase first = measure_ns == ENDLESS ? PHASE_MEASURE : PHASE_GATHER;

	Assert(CONTROL_PHASE(control) >= PHASE_DRAIN);
	window->has_acquisition = false;
	window->length_ns[PHASE_GATHER] = ENDLESS;
	window->length_ns[PHASE_SETTLE] = settle_ns;
	window->length_ns[PHASE_MEASURE] = measure_ns;
	for (int phase = 0; phase <= PHASE_DRAIN; phase++)
		pg_atomic_write_u64(&window->began_at[phase], 0);

	while (CONTROL_PHASE(control) == PHASE_DRAIN &&
		   !pg_atomic_compare_exchange_u32(&window->control, &control,
										   (CONTROL_SLICE(control) + 1) << CONTROL_SLICE_SHIFT |
											   first))
		;
}

/* Does nothing if someone else got there first. */
void
window_advance(Window *window, Phase from)
{
	uint32 control = pg_atomic_read_u32(&window->control);

	Assert(from < PHASE_DRAIN);
	while (CONTROL_PHASE(control) == from)
	{
		int64 now = clock_ns();

		if (pg_atomic_compare_exchange_u32(&window->control, &control, control + 1))
		{
			pg_atomic_write_u64(&window->began_at[from + 1], now);
			return;
		}
	}
}

int64
window_began_at(Window *window, Phase phase)
{
	return (int64) pg_atomic_read_u64(&window->began_at[phase]);
}

/* Returns the phase whose time is up, or PHASE_DRAIN if there is none. */
Phase
window_overdue_phase(Window *window, int64 now)
{
	Phase phase = window_phase(window);
	int64 began_at;

	if (phase >= PHASE_DRAIN || (phase == PHASE_MEASURE && !window->has_acquisition))
		return PHASE_DRAIN;
	pg_read_barrier();
	began_at = window_began_at(window, phase);
	return began_at != 0 && now - began_at >= window->length_ns[phase] ? phase : PHASE_DRAIN;
}

/* Only the leader calls this. */
void
window_prod(Window *window)
{
	if (pg_atomic_read_u32(&window->control) & CONTROL_PROD)
		pg_atomic_fetch_and_u32(&window->control, ~CONTROL_PROD);
	else
		pg_atomic_fetch_or_u32(&window->control, CONTROL_PROD);
}

void
window_close(Window *window, Phase last)
{
	uint32 control = pg_atomic_read_u32(&window->control);

	Assert(last >= PHASE_FINISHED);
	while (CONTROL_PHASE(control) != PHASE_ABORTED &&
		   !pg_atomic_compare_exchange_u32(&window->control, &control, last))
		;
}

void
window_stand_back(Window *window, bool stand_back)
{
	if (stand_back)
		pg_atomic_fetch_or_u32(&window->control, CONTROL_STAND_BACK);
	else
		pg_atomic_fetch_and_u32(&window->control, ~CONTROL_STAND_BACK);
}
