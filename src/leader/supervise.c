/*
 * supervise.c
 *	  The leader's part while the slices run.
 *
 * The workers hand over from slice to slice by themselves.  Whenever the leader
 * wakes it may preempt the holder of a lock, so it sleeps as much as it can.  It
 * wakes to watch over the workers, to see what a path's workers wait for, and to
 * feed a ring.
 */
#include "postgres.h"

#include "utils/wait_event.h"

#include "leader/leader.h"
#include "leader/progress.h"

/* A phase that has run over by this much has workers who are not looking at the clock. */
#define OVERDUE_NS NANOS_PER_MS

static void
sample_wait_events(Segment *segment, WaitEvents **events)
{
	for (int worker = 0; worker < segment->workers; worker++)
	{
		uint32 event = *segment_slot(segment, worker)->wait_event;
		char name[NAMEDATALEN] = "CPU";

		if (event != 0)
			snprintf(name, sizeof(name), "%s:%s", pgstat_get_wait_event_type(event),
					 pgstat_get_wait_event(event));
		add_wait_event(events, name, 1);
	}
}

/* Returns the time until the next look. */
static int64
look_at_workers(Leader *leader, int side, int64 now)
{
	Segment *segment = leader->workers.segment;
	Window *window = &segment->window;
	bool on_a_path = leader->workers.sides[side].side->operation->in_database;

	if (on_a_path && phase_is_measured(window_phase(window)) && !window->slice.warm_up)
		sample_wait_events(segment, &leader->records[side].events);
	check_workers(&leader->workers);

	/* A stint that was sized while the lock was fast may now take very long. */
	if (window_overdue_phase(window, now - OVERDUE_NS) != PHASE_DRAIN)
		window_remind(window);
	progress_report(now);
	leader->records[side].starved |= watchdog_look(leader->watchdog, now);
	return Min(watchdog_period_ns(leader->watchdog), leaders_nap_ns(on_a_path, segment->workers));
}

void
supervise_slices(Leader *leader)
{
	Segment *segment = leader->workers.segment;
	Window *window = &segment->window;
	int last_led = 0;

	open_slice(leader->workers.sides, 1);
	while (!segment->is_cleaned_up)
	{
		/* A slice that the leader works in cannot end without it, so there the number stays good. */
		int number = window_slice_number(window);
		int side = segment_slices(segment)[Min(number, segment->slice_count) - 1].side;
		Participant *me = &leader->workers.sides[side];
		int64 period_ns = look_at_workers(leader, side, clock_ns());

		if (me->side->operation->lead == NULL || number == last_led ||
			number > segment->slice_count || !all_arrived(&window->gathered, segment->workers))
			leader_nap(period_ns);
		else if (me->side->operation->lead(me, (int) Max(period_ns / NANOS_PER_MS, 1)))
		{
			last_led = number;
			drain_slice(leader->workers.sides);
		}
	}
	check_workers(&leader->workers);
	pg_read_barrier();
}
