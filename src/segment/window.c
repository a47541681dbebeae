/*
 * window.c
 *	  The phases of a slice.
 */
#include "postgres.h"

#include "segment/window.h"
#include "platform/clock.h"

/* A slice is stretched by at most this for its sleepers, who are then woken. */
#define LONGEST_STRETCH_NS (100 * NANOS_PER_MS)

void
window_init(Window *window)
{
	pg_atomic_init_u32(&window->control, PHASE_DRAIN);
	pg_atomic_init_u32(&window->gathered, 0);
	pg_atomic_init_u32(&window->answered, 0);
	pg_atomic_init_u32(&window->drained, 0);
	for (int phase = 0; phase <= PHASE_DRAIN; phase++)
		pg_atomic_init_u64(&window->began_at[phase], 0);
}

/* Only when everyone has drained.  With no slice, it announces that there are no more. */
void
window_open(Window *window, int number, const OwnSlice *slice)
{
	uint32 control = pg_atomic_read_u32(&window->control);
	Phase first = slice != NULL ? PHASE_GATHER : PHASE_DRAIN;

	Assert(CONTROL_PHASE(control) >= PHASE_DRAIN);
	if (slice != NULL)
		window->slice = *slice;
	window->has_operation = false;
	pg_atomic_write_u32(&window->gathered, 0);
	pg_atomic_write_u32(&window->answered, 0);
	pg_atomic_write_u32(&window->drained, 0);
	for (int phase = 0; phase <= PHASE_DRAIN; phase++)
		pg_atomic_write_u64(&window->began_at[phase], 0);

	while (CONTROL_PHASE(control) == PHASE_DRAIN &&
		   !pg_atomic_compare_exchange_u32(&window->control, &control,
										   (uint32) number << CONTROL_SLICE_SHIFT |
											   (control & CONTROL_STAND_BACK) | first))
		;
}

static Phase
phase_after(const OwnSlice *slice, Phase phase)
{
	bool may_stretch = slice->quick && slice->starts_at == 0;

	if (phase == PHASE_GATHER && slice->settle_ns == 0)
		return PHASE_MEASURE;
	if (phase == PHASE_MEASURE && !may_stretch)
		return PHASE_DRAIN;
	return (Phase) (phase + 1);
}

/* Does nothing if someone else got there first.  The caller must not have drained yet. */
void
window_advance(Window *window, Phase from)
{
	uint32 control = pg_atomic_read_u32(&window->control);
	Phase next = phase_after(&window->slice, from);

	Assert(from < PHASE_DRAIN);
	while (CONTROL_PHASE(control) == from)
	{
		int64 now = clock_ns();

		if (pg_atomic_compare_exchange_u32(&window->control, &control, control - from + next))
		{
			pg_atomic_write_u64(&window->began_at[next], now);
			return;
		}
	}
}

static void
flip(Window *window, uint32 bit)
{
	if (pg_atomic_read_u32(&window->control) & bit)
		pg_atomic_fetch_and_u32(&window->control, ~bit);
	else
		pg_atomic_fetch_or_u32(&window->control, bit);
}

/*
 * A worker answers between two operations, of which a slice has 25 for each or more.  Under an unfair
 * lock, the last of n that are all awake takes about ln(n) times as long as the average one.
 */
static int64
prompt_roll_ns(const OwnSlice *slice, int workers)
{
	return slice->measure_ns * (32 - __builtin_clz(workers | 2)) / 16;
}

/* Each worker calls this once for each roll.  The last one ends the slice, or calls the roll again. */
void
window_answer_roll_call(Window *window, int workers)
{
	int64 now;

	if (!arrive(&window->answered, workers))
		return;
	now = clock_ns();
	if (now - window_began_at(window, PHASE_ROLL_CALL) <= prompt_roll_ns(&window->slice, workers))
	{
		window_advance(window, PHASE_ROLL_CALL);
		return;
	}
	pg_atomic_write_u32(&window->answered, 0);
	pg_atomic_write_u64(&window->began_at[PHASE_ROLL_CALL], now);
	flip(window, CONTROL_NEW_ROLL);
}

int64
window_began_at(Window *window, Phase phase)
{
	return (int64) pg_atomic_read_u64(&window->began_at[phase]);
}

/* Returns 0 if the phase has no end as yet. */
static int64
phase_ends_at(Window *window, Phase phase)
{
	const OwnSlice *slice = &window->slice;
	int64 began_at = window_began_at(window, Min(phase, PHASE_MEASURE));

	if (began_at == 0)
		return 0;
	if (phase == PHASE_SETTLE)
		return began_at + slice->settle_ns;

	/* A quick slice that started late still ends on time, as the other server will not wait. */
	if (slice->quick && slice->starts_at != 0)
		return slice->starts_at + slice->settle_ns + slice->measure_ns;
	return began_at + slice->measure_ns + (phase == PHASE_ROLL_CALL ? LONGEST_STRETCH_NS : 0);
}

/* Returns the phase whose time is up, or PHASE_DRAIN if there is none. */
Phase
window_overdue_phase(Window *window, int64 now)
{
	Phase phase = window_phase(window);
	int64 ends_at;

	if (phase >= PHASE_DRAIN || (phase == PHASE_MEASURE && !window->has_operation))
		return PHASE_DRAIN;
	pg_read_barrier();
	ends_at = phase_ends_at(window, phase);
	return ends_at != 0 && now >= ends_at ? phase : PHASE_DRAIN;
}

/* Only the leader calls this. */
void
window_remind(Window *window)
{
	flip(window, CONTROL_REMINDER);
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
