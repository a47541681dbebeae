/*
 * slice_needs.c
 *	  How long the slices of a lock or a path must be.
 *
 * A slice begins with nobody asleep and every queue empty, and ends with all
 * waiters woken.  So it agrees with a long run only if it is long beside
 * whatever lasts: waits, stalls, the work itself and a message's stay in a queue.
 *
 * Quick slices are the exception.  In one server they stretch until every worker
 * is awake, so they are right as long as such moments come often.
 */
#include "common/base.h"

#include "common/distribution.h"
#include "common/slice_needs.h"
#include "common/schedule.h"

/* A slice should be this many times as long as a wait or a stall. */
#define SLICE_TO_EVENT_RATIO 10

/* Waits matter if they fill this part of the workers' time. */
#define WEIGHTY_WAIT_SHARE 0.1

/* Stalls matter if they may cost this part of it. */
#define WEIGHTY_STALL_SHARE 0.001

/*
 * Quick slices will do while the waits that would outlast one add up to less than
 * this part of one worker's time.  A timetable leaves no room to stretch.
 */
#define MOST_LONG_WAITS_WITH_STRETCHING 0.9
#define MOST_LONG_WAITS_WITH_A_TIMETABLE 0.05

#define ACQUISITIONS_PER_SLICE(workers) Max(500, 25 * (workers))
#define OPERATIONS_PER_QUICK_SLICE(workers) Max(100, 25 * (workers))

/* These are long beside the time that the scheduler takes to switch processes, and to move them. */
#define CROWDED_SLICE_NS (50 * NANOS_PER_MS)
#define REPINNED_SLICE_NS (200 * NANOS_PER_MS)

/* A queue up to this size fills, or is known to stay empty, within any slice. */
#define SHALLOW_QUEUE_BYTES 65536

static int64
as_need(double nanoseconds)
{
	return (int64) fmin(nanoseconds, LONGEST_DURATION_NS);
}

/* A trial may well miss a rare stall, so this goes by the workload. */
static Needs
needs_of_stalls(const Workload *workload, int workers, double ns_per_operation)
{
	double period_ns = workload->stall_every * ns_per_operation;
	int64 sleep_ns = workload->stall == STALL_SLEEP ? workload->stall_us * NANOS_PER_US : 0;

	/* Any stall may put the waiters to sleep for a millisecond. */
	int64 cost_ns = sleep_ns + (workers > 1 ? NANOS_PER_MS : 5 * NANOS_PER_US);

	if (workload->stall == STALL_NONE || (double) cost_ns < WEIGHTY_STALL_SHARE * period_ns)
		return (Needs){0};
	return (Needs){.wanted_slice_ns = SLICE_TO_EVENT_RATIO * sleep_ns,
				   .least_sample_ns = as_need(2 * period_ns)};
}

/* A ring runs at another pace once a queue is full, and must get there while it settles. */
static Needs
needs_of_queues(const Workload *workload, const TrialFacts *facts, double ns_per_operation)
{
	double ns_per_message = ns_per_operation * facts->workers;
	double capacity = ceil((double) workload->queue_size /
						   (double) (sizeof(Size) + MAXALIGN(strlen(workload->message))));
	Needs needs = {0};

	if (workload->pattern != PATTERN_PIPELINED)
		return needs;
	needs.wanted_slice_ns =
		as_need(5 * fmax(capacity, (double) facts->most_in_flight) * ns_per_message);
	if (!facts->queue_filled && workload->queue_size > SHALLOW_QUEUE_BYTES)
		needs.least_slice_ns = as_need(3 * capacity * ns_per_message);
	return needs;
}

/* Returns the length of the side's quick slices, or 0 if it cannot have any. */
static int64
quick_slice_ns(const Workload *workload, const Measurement *trial, const TrialFacts *facts)
{
	double elapsed_ns = (double) trial->tally.elapsed_ns;
	double ns_per_operation = elapsed_ns / (double) trial->tally.operations;
	int64 slice_ns = Max(facts->timetabled ? QUICK_TIMETABLED_SLICE_NS : QUICK_SLICE_NS,
						 as_need(OPERATIONS_PER_QUICK_SLICE(facts->workers) * ns_per_operation));
	double tolerated_share =
		facts->timetabled ? MOST_LONG_WAITS_WITH_A_TIMETABLE : MOST_LONG_WAITS_WITH_STRETCHING;

	/* A slice lasts until its only worker is back, and a wait in which nobody slept was the host's doing. */
	bool has_long_waits = facts->workers > 1 && trial->tally.voluntary_switches > 0 &&
		weighty_wait_ns(trial->waits, tolerated_share * elapsed_ns) > slice_ns / 2;

	if (workload->pattern != PATTERN_TIGHT || facts->crowded || facts->pinned_otherwise ||
		(facts->timetabled && workload->stall != STALL_NONE) || has_long_waits ||
		slice_ns >= USUAL_SLICE_NS)
		return 0;
	return slice_ns;
}

Needs
slice_needs(const Workload *workload, const Measurement *trial, const TrialFacts *facts)
{
	double elapsed_ns = (double) trial->tally.elapsed_ns;
	double ns_per_operation = elapsed_ns / (double) trial->tally.operations;
	int64 wait_ns = weighty_wait_ns(trial->waits, WEIGHTY_WAIT_SHARE * elapsed_ns * facts->workers);
	Needs needs = {.wanted_slice_ns = facts->crowded ? CROWDED_SLICE_NS : USUAL_SLICE_NS};
	const Needs others[] = {
		/* Workers that are let loose stay at first where another side pinned them. */
		{.wanted_slice_ns = facts->pinned_otherwise ? REPINNED_SLICE_NS : 0},
		{.wanted_slice_ns = SLICE_TO_EVENT_RATIO * wait_ns},
		{.wanted_slice_ns = as_need(ACQUISITIONS_PER_SLICE(facts->workers) * ns_per_operation)},
		needs_of_stalls(workload, facts->workers, ns_per_operation),
		needs_of_queues(workload, facts, ns_per_operation),
	};

	for (size_t i = 0; i < lengthof(others); i++)
		add_needs(&needs, &others[i]);
	if (quick_slice_ns(workload, trial, facts) > 0)
		needs.wanted_slice_ns = quick_slice_ns(workload, trial, facts);
	return needs;
}
