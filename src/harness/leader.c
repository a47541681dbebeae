/*
 * leader.c
 *	  The calling backend's part in one slice: sets the locks up, watches over
 *	  the workers, feeds a ring, and checks and collects what they did.
 *
 * All sides use the same addresses, as a line's place in the cache changes its
 * cost.  Between slices no worker is near a lock, so each side's lock state
 * can be put away and brought back.
 */
#include "postgres.h"

#include "harness/leader.h"
#include "harness/progress.h"
#include "platform/topology.h"

/* The leader wakes this long after a window should have closed by itself. */
#define WAKE_LATE_NS (2 * NANOS_PER_MS)

void
leader_prepare(Leader *leader)
{
	Segment *segment = leader->crew.segment;

	leader->watchdog = watchdog_create(segment);
	leader->rings = ring_join(segment, leader->crew.mapping, segment->workers);
	leader->memory = palloc0(segment->side_count * sizeof(SideMemory));
	for (int i = 0; i < segment->side_count; i++)
	{
		const Side *side = &leader->crew.sides[i];
		SideMemory *memory = &leader->memory[i];

		workload_cpus(&side->workload, &memory->cpus);
		memory->lock_states = palloc0((Size) side->workload.locks * MAX_LOCK_SIZE);
		for (Size lock = 0; lock < (Size) side->workload.locks; lock++)
			side->lock.kind->init(memory->lock_states + lock * MAX_LOCK_SIZE);
	}
}

static void
begin_slice(Leader *leader, const Slice *slice)
{
	Segment *segment = leader->crew.segment;
	SideMemory *memory = &leader->memory[slice->side];

	segment->current_side = slice->side;
	for (uint32 lock = 0; lock < segment->sides[slice->side].settings.locks; lock++)
	{
		char *cell = segment_cell(segment, slice->side, lock);

		memset(cell, 0, CELL_SIZE(0));
		memcpy(cell, memory->lock_states + (Size) lock * MAX_LOCK_SIZE, MAX_LOCK_SIZE);
	}
	for (int worker = 0; worker < segment->workers; worker++)
		segment_slot(segment, worker)->cpu =
			memory->cpus.count > 0 ? memory->cpus.cpus[worker % memory->cpus.count] : ANY_CPU;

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
		memcpy(leader->memory[number].lock_states + (Size) lock * MAX_LOCK_SIZE, cell,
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
	int64 measuring_since = window_began_at(window, PHASE_MEASURE);

	crew_check(&leader->crew);
	window_keep_time(window, now);
	progress_report(now, measuring_since != 0 ? now - measuring_since : 0);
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
pass_time(Leader *leader, RingMember *ring, RingTraffic *traffic, int64 now)
{
	Segment *segment = leader->crew.segment;
	int64 nanoseconds = time_to_next_look(leader, now);

	if (ring != NULL && !ring_is_empty(traffic) && !traffic->broken &&
		all_have(segment, &segment->gathered))
		ring_drive(ring, traffic, &segment->window, (int) (nanoseconds / NANOS_PER_MS));
	else
		crew_nap(nanoseconds);
}

static RingTraffic
new_traffic(const Workload *workload)
{
	return (RingTraffic){
		.message = workload->message,
		.message_size = strlen(workload->message),
		.verify = true,
		.most_in_flight = workload_pattern(workload) == PATTERN_RING ? 1 : PG_INT64_MAX,
		.limit = PG_INT64_MAX,
	};
}

/* Until every worker has reported and the ring, if any, is empty. */
static bool
see_slice_out(Leader *leader, RingMember *ring, RingTraffic *traffic)
{
	Segment *segment = leader->crew.segment;
	bool starved = false;
	bool told_to_drain = false;

	while (!all_have(segment, &segment->drained) || (ring != NULL && !ring_is_empty(traffic)) ||
		   window_began_at(&segment->window, PHASE_DRAIN) == 0)
	{
		int64 now = clock_ns();

		starved |= supervise(leader, now);
		if (!told_to_drain && window_phase(&segment->window) == PHASE_DRAIN)
		{
			segment_wake_workers(segment);
			told_to_drain = true;
		}
		pass_time(leader, ring, traffic, now);
	}
	return starved;
}

void
add_tally(Tally *sum, const Tally *more)
{
	sum->acquisitions += more->acquisitions;
	sum->contended += more->contended;
	sum->sleeps += more->sleeps;
	sum->usage.cpu_ns += more->usage.cpu_ns;
	sum->usage.context_switches += more->usage.context_switches;
	sum->usage.page_faults += more->usage.page_faults;
}

void
lead_slice(Leader *leader, const Slice *slice, Totals *totals)
{
	Segment *segment = leader->crew.segment;
	const Workload *workload = &leader->crew.sides[slice->side].workload;
	RingTraffic traffic = new_traffic(workload);

	for (int worker = 0; workload->sample_waits && worker < segment->workers; worker++)
		memset(segment_waits(segment, worker), 0, sizeof(WaitCounts));
	begin_slice(leader, slice);
	totals->starved |=
		see_slice_out(leader, ring_for_side(leader->rings, segment, slice->side), &traffic);
	end_slice(leader);
	if (slice->warm_up)
		return;

	progress_add(slice->measure_ns);
	totals->elapsed_ns += window_began_at(&segment->window, PHASE_DRAIN) -
		window_began_at(&segment->window, PHASE_MEASURE);
	for (int worker = 0; worker < segment->workers; worker++)
	{
		const Tally *measured = &segment_slot(segment, worker)->measured;

		add_tally(&totals->tally, measured);
		totals->per_worker[worker] += measured->acquisitions;
		if (workload->sample_waits)
			add_wait_counts(&totals->waits, segment_waits(segment, worker));
	}
}

/* A slice of side 0 that lasts for so many messages.  Returns their time. */
int64
lead_messages(Leader *leader, int64 messages, bool verify)
{
	Segment *segment = leader->crew.segment;
	RingMember *ring = ring_for_side(leader->rings, segment, 0);
	RingTraffic traffic = new_traffic(&leader->crew.sides[0].workload);
	Slice endless = {.settle_ns = 0, .measure_ns = ENDLESS};
	bool starved = false;
	int64 began_at;
	int64 now;

	traffic.limit = messages;
	traffic.verify = verify;
	begin_slice(leader, &endless);
	while (!all_have(segment, &segment->gathered))
	{
		supervise(leader, clock_ns());
		crew_nap(watchdog_period_ns(leader->watchdog));
	}

	for (began_at = now = clock_ns(); !ring_is_empty(&traffic); now = clock_ns())
	{
		starved |= supervise(leader, now);
		pass_time(leader, ring, &traffic, now);
	}
	window_advance(&segment->window, PHASE_MEASURE);
	see_slice_out(leader, ring, &traffic);
	end_slice(leader);

	for (int worker = 0; worker < segment->workers; worker++)
		if (segment_slot(segment, worker)->writes != messages)
			elog(ERROR, "worker %d did not take the lock once for each message", worker + 1);
	if (starved)
		ereport(WARNING, errmsg("a worker starved, and the time includes letting it through"));
	return now - began_at;
}
