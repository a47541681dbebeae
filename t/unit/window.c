/*
 * window.c
 *	  The roll call that ends a quick slice, with a clock that the test moves.
 */
#include "postgres_fe.h"

#include "platform/clock.h"
#include "properties.h"

static int64 fake_now;

/* The window needs nothing of the server but its atomics, which are all in headers. */
#undef FRONTEND
#define POSTGRES_H
#define clock_ns() fake_now
#include "segment/window.c" /* NOLINT */

#define SLICE_NS (250 * NANOS_PER_US)

static void
measure_a_slice(Window *window, OwnSlice slice)
{
	fake_now = NANOS_PER_SEC;
	window_init(window);
	window_open(window, 1, &slice);
	window_advance(window, PHASE_GATHER);
	window->has_operation = true;
	fake_now += SLICE_NS;
	window_advance(window, window_overdue_phase(window, fake_now));
}

/* Returns true if the roll went on until the last answer, and was then called again. */
static bool
is_called_again(Window *window, int workers, int64 last_answer_ns)
{
	uint32 control = pg_atomic_read_u32(&window->control);
	bool waits_for_all = true;

	for (int worker = 1; worker < workers; worker++)
	{
		window_answer_roll_call(window, workers);
		waits_for_all &= pg_atomic_read_u32(&window->control) == control;
	}
	fake_now += last_answer_ns;
	window_answer_roll_call(window, workers);
	return waits_for_all && pg_atomic_read_u32(&window->control) == (control ^ CONTROL_NEW_ROLL);
}

static bool
a_quick_slice_ends_only_with_everyone_awake(void)
{
	int workers = between(1, 400);
	bool right = true;
	Window window;

	measure_a_slice(&window, (OwnSlice){.quick = true, .measure_ns = SLICE_NS});
	for (int sleepers = between(0, 5); sleepers > 0; sleepers--)
		right &= is_called_again(&window, workers, between(1, 9) * NANOS_PER_MS);
	right &= window_phase(&window) == PHASE_ROLL_CALL &&
		!is_called_again(&window, workers, between(0, 20) * NANOS_PER_US);
	return right && window_phase(&window) == PHASE_DRAIN &&
		window_began_at(&window, PHASE_DRAIN) == fake_now;
}

static bool
a_roll_call_does_not_wait_for_ever(void)
{
	Window window;

	measure_a_slice(&window, (OwnSlice){.quick = true, .measure_ns = SLICE_NS});
	return window_overdue_phase(&window, fake_now + between(0, 99) * NANOS_PER_MS) == PHASE_DRAIN &&
		window_overdue_phase(&window, fake_now + 100 * NANOS_PER_MS) == PHASE_ROLL_CALL;
}

/* The other server would not wait for it. */
static bool
there_is_no_roll_call_in_a_timetable(void)
{
	Window window;

	measure_a_slice(&window,
					(OwnSlice){.quick = true, .measure_ns = SLICE_NS, .starts_at = NANOS_PER_SEC});
	return window_phase(&window) == PHASE_DRAIN;
}

void
test_window(void)
{
	ALWAYS(a_quick_slice_ends_only_with_everyone_awake, 200);
	ALWAYS(a_roll_call_does_not_wait_for_ever, 20);
	ALWAYS(there_is_no_roll_call_in_a_timetable, 1);
}
