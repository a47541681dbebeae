/*
 * slice.c
 *	  The calling backend's part in one slice: sets the locks up, watches over
 *	  the workers, feeds a ring, and checks and collects what they did.
 *
 * All sides use the same addresses, as a line's place in the cache changes its
 * cost.  Between slices no worker is near a lock, so each side's lock state
 * can be put away and brought back.
 */
#include "postgres.h"

#include "leader/placement.h"
#include "leader/progress.h"
#include "leader/slice.h"
#include "leader/traffic.h"
#include "platform/affinity.h"
#include "platform/usage.h"

/* The leader wakes this long after a window should have closed by itself. */
#define WAKE_LATE_NS (2 * NANOS_PER_MS)

void
leader_prepare(Leader *leader)
{
	Segment *segment = leader->crew.segment;

	leader->watchdog = watchdog_create(segment);
	leader->rings = ring_join(segment, leader->crew.mapping, segment->workers);
	leader->records = palloc0(segment->side_count * sizeof(SideRecord));
	for (int i = 0; i < segment->side_count; i++)
	{
		const Side *side = &leader->crew.sides[i];
		SideRecord *record = &leader->records[i];

		workload_cpus(&side->workload, segment->workers, &record->cpus);
		record->lock_states = palloc0((Size) side->workload.locks * MAX_LOCK_SIZE);
		for (Size lock = 0; lock < (Size) side->workload.locks; lock++)
			side->lock.kind->init(record->lock_states + lock * MAX_LOCK_SIZE);
	}
}

static void
begin_slice(Leader *leader, const Slice *slice)
{
	Segment *segment = leader->crew.segment;
	SideRecord *record = &leader->records[slice->side];

	Assert(slice->side >= 0 && slice->side < segment->side_count);
	segment->current_side = slice->side;
	for (uint32 lock = 0; lock < segment->sides[slice->side].settings.locks; lock++)
	{
		char *cell = segment_cell(segment, slice->side, lock);

		memset(cell, 0, CELL_SIZE(0));
		memcpy(cell, record->lock_states + (Size) lock * MAX_LOCK_SIZE, MAX_LOCK_SIZE);
	}
	for (int worker = 0; worker < segment->workers; worker++)
		segment_slot(segment, worker)->cpu =
			record->cpus.count > 0 ? record->cpus.cpus[worker % record->cpus.count] : ANY_CPU;

	pg_atomic_write_u32(&segment->gathered, 0);
	pg_atomic_write_u32(&segment->drained, 0);
	window_open(&segment->window, slice->settle_ns, slice->measure_ns);
	segment_wake_workers(segment);
}

/* Puts the locks away, and checks that they did their job. */
static void
end_slice(Leader *leader)
{
	Segment *segment = leader->crew.segment;
	int number = segment->current_side;
	const Side *side = &leader->crew.sides[number];
	int64 counted = 0;
	int64 writes = 0;
	int64 torn_reads = 0;

	crew_check(&leader->crew);
	pg_read_barrier();
	for (int lock = 0; lock < side->workload.locks; lock++)
	{
		char *cell = segment_cell(segment, number, lock);

		counted += (int64) ((Counter *) (cell + COUNTER_OFFSET(side->workload.colocate)))->finished;
		memcpy(leader->records[number].lock_states + (Size) lock * MAX_LOCK_SIZE, cell,
			   MAX_LOCK_SIZE);
	}
	for (int worker = 0; worker < segment->workers; worker++)
	{
		writes += segment_slot(segment, worker)->writes;
		torn_reads += segment_slot(segment, worker)->torn_reads;
	}
	if (side->lock.kind->traits & LOCK_WRITES_NOTHING)
		writes = 0;

	if (counted != writes)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("lock \"%s\" lost updates", side->lock.name),
				errdetail("The workers made %lld, but the protected counter shows %lld.",
						  (long long) writes, (long long) counted));
	if (torn_reads > 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("lock \"%s\" let readers see half-done writes", side->lock.name),
				errdetail("It happened %lld times.", (long long) torn_reads));
}

static bool
all_have(Segment *segment, pg_atomic_uint32 *arrived)
{
	return pg_atomic_read_u32(arrived) == (uint32) segment->workers;
}

/* What the leader does each time it wakes.  Returns true if a worker starved. */
static bool
supervise(Leader *leader, int64 now)
{
	Window *window = &leader->crew.segment->window;

	crew_check(&leader->crew);

	/* A budget that was sized while the lock was fast may now take very long. */
	if (window_overdue_phase(window, now - WAKE_LATE_NS / 2) != PHASE_DRAIN)
		window_prod(window);
	progress_report(now);
	return watchdog_look(leader->watchdog, now);
}

static int64
time_to_next_look(Leader *leader, int64 now)
{
	Window *window = &leader->crew.segment->window;
	int64 period = watchdog_period_ns(leader->watchdog);
	Phase phase = window_phase(window);
	int64 began_at;
	int64 left;

	if (phase >= PHASE_DRAIN)
		return period;
	began_at = window_began_at(window, phase);
	left = window->length_ns[PHASE_MEASURE] + WAKE_LATE_NS - (began_at != 0 ? now - began_at : 0);
	if (phase < PHASE_MEASURE)
		left += window->length_ns[PHASE_SETTLE];
	return Max(Min(period, left), NANOS_PER_MS);
}

/* Feeds the ring if that can be done, and else sleeps. */
static void
pass_time(Leader *leader, Traffic *traffic, int64 now)
{
	Segment *segment = leader->crew.segment;
	int64 nanoseconds = time_to_next_look(leader, now);

	if (!traffic_is_done(traffic) && !traffic->broken && all_have(segment, &segment->gathered))
		drive_traffic(traffic, segment, (int) (nanoseconds / NANOS_PER_MS));
	else
		crew_nap(nanoseconds);
}

/* Until every worker has reported and the ring, if any, is empty. */
static bool
see_slice_out(Leader *leader, Traffic *traffic)
{
	Segment *segment = leader->crew.segment;
	bool starved = false;
	bool told_to_drain = false;

	while (!all_have(segment, &segment->drained) || !traffic_is_done(traffic) ||
		   window_began_at(&segment->window, PHASE_DRAIN) == 0)
	{
		int64 now = clock_ns();

		starved |= supervise(leader, now);
		if (!told_to_drain && window_phase(&segment->window) == PHASE_DRAIN)
		{
			segment_wake_workers(segment);
			told_to_drain = true;
		}
		pass_time(leader, traffic, now);
	}
	return starved;
}

static void
collect_slice(Segment *segment, SideRecord *record, bool with_waits)
{
	record->tally.slices++;
	record->tally.elapsed_ns += window_began_at(&segment->window, PHASE_DRAIN) -
		window_began_at(&segment->window, PHASE_MEASURE);
	for (int worker = 0; worker < segment->workers; worker++)
	{
		const Tally *measured = &segment_slot(segment, worker)->measured;

		add_tally(&record->tally, measured, 1);
		record->per_worker[worker] += measured->operations;
		if (with_waits)
			add_wait_counts(&record->waits, segment_waits(segment, worker));
	}
}

/* Adds to the side's record. */
void
lead_slice(Leader *leader, const Slice *slice)
{
	Segment *segment = leader->crew.segment;
	SideRecord *record = &leader->records[slice->side];
	const Workload *workload = &leader->crew.sides[slice->side].workload;
	Traffic traffic = new_traffic(ring_for_side(leader->rings, segment, slice->side), workload);
	int64 ready_before_ns = traffic.ring != NULL ? own_ready_ns() : 0;

	for (int worker = 0; workload->sample_waits && worker < segment->workers; worker++)
		memset(segment_waits(segment, worker), 0, sizeof(WaitCounts));
	begin_slice(leader, slice);
	record->starved |= see_slice_out(leader, &traffic);
	end_slice(leader);
	if (slice->warm_up)
		return;

	collect_slice(segment, record, workload->sample_waits);
	record->facts.queue_filled |= traffic.queue_filled;
	record->facts.most_in_flight = Max(record->facts.most_in_flight, traffic.most_in_flight);

	/* In a ring, a neighbour that holds the leader up holds up everyone. */
	if (traffic.ring != NULL)
		record->tally.ready_ns += own_ready_ns() - ready_before_ns;
}

/* A slice of side 0 that lasts for so many messages.  Returns their time. */
int64
lead_messages(Leader *leader, int64 messages, bool verify)
{
	Segment *segment = leader->crew.segment;
	Traffic traffic =
		new_traffic(ring_for_side(leader->rings, segment, 0), &leader->crew.sides[0].workload);
	Slice endless = {.settle_ns = 0, .measure_ns = ENDLESS};
	bool starved = false;
	int64 began_at;
	int64 now;

	Assert(traffic.ring != NULL && traffic.ring->batch == 1);
	traffic.limit = messages;
	traffic.verify = verify;
	begin_slice(leader, &endless);
	while (!all_have(segment, &segment->gathered))
	{
		supervise(leader, clock_ns());
		crew_nap(watchdog_period_ns(leader->watchdog));
	}

	for (began_at = now = clock_ns(); !traffic_is_done(&traffic); now = clock_ns())
	{
		starved |= supervise(leader, now);
		pass_time(leader, &traffic, now);
	}
	window_advance(&segment->window, PHASE_MEASURE);
	see_slice_out(leader, &traffic);
	end_slice(leader);

	for (int worker = 0; worker < segment->workers; worker++)
		if (segment_slot(segment, worker)->writes != messages)
			elog(ERROR, "worker %d did not take the lock once for each message", worker + 1);
	if (starved)
		ereport(WARNING, errmsg("a worker starved, and the time includes letting it through"));
	return now - began_at;
}
