/*
 * round.c
 *	  One set of fresh workers on a fresh segment, from launch to clean-up.
 */
#include "postgres.h"

#include "storage/ipc.h"
#include "utils/memutils.h"

#include "leader/assess.h"
#include "leader/fit.h"
#include "leader/meter.h"
#include "leader/placement.h"
#include "leader/progress.h"
#include "leader/round.h"
#include "platform/affinity.h"
#include "platform/alarm.h"
#include "platform/cgroup.h"
#include "platform/pages.h"

/* A latch's timeout is only as exact as this. */
#define LATCH_SLACK_NS (2 * NANOS_PER_MS)

/* A ring passes so many messages on, and copies so many bytes, in some tens of milliseconds. */
#define FLEETING_HOPS 10000
#define FLEETING_BYTES (1024 * 1024)

typedef void (*RoundTask)(Leader *leader, void *argument);

typedef struct SlicesTask
{
	const RoundPlan *plan;
	Measurement *by_side;
	int64 *per_worker;
	MemoryContext callers; /* for what outlives the round */
} SlicesTask;

typedef struct MessagesTask
{
	int64 messages;
	bool verify;
	int64 elapsed_ns;
} MessagesTask;

static void
end_round_early(int code, Datum crew)
{
	alarm_cancel();
	(void) confine_to_cpus(NULL);
	crew_abort((Crew *) DatumGetPointer(crew));
}

/* With no task, only finds out how many workers can be had, and returns that. */
static int
with_workers(const LockSides *locks, const RoundPlan *plan, bool fleeting, RoundTask task,
			 void *argument)
{
	/*
	 * The segment's detach callbacks use the queue handles, and an abort frees
	 * the executor's memory before it runs them.
	 */
	MemoryContext memory = AllocSetContextCreate(CurTransactionContext, "spinlock contention round",
												 ALLOCSET_DEFAULT_SIZES);
	MemoryContext callers = MemoryContextSwitchTo(memory);
	Leader *leader = palloc0(sizeof(Leader));
	Crew *crew = &leader->crew;
	int lock_nodes[MAX_SIDES];
	int launched;

	choose_lock_nodes(locks->sides, locks->count, lock_nodes);
	crew->sides = locks->sides;
	crew->segment =
		segment_create(locks->sides, lock_nodes, locks->count, locks->workers, &crew->mapping);
	crew->segment->seed = plan->seed;
	crew->segment->fleeting = fleeting;
	for (int side = 0; side < locks->count; side++)
		crew->segment->sides[side].operations_before = plan->operations_before[side];

	PG_ENSURE_ERROR_CLEANUP(end_round_early, PointerGetDatum(crew));
	{
		leader_prepare(leader);
		crew_launch(crew);
		if (task != NULL)
		{
			if (crew->launched < locks->workers)
				report_too_few_slots(locks->workers, crew->launched);
			crew_await_ready(crew);
			step_aside(locks->sides, locks->count, locks->workers);
			task(leader, argument);
			(void) confine_to_cpus(NULL);
		}
		crew_dismiss(crew);
	}
	PG_END_ENSURE_ERROR_CLEANUP(end_round_early, PointerGetDatum(crew));

	launched = crew->launched;
	dsm_detach(crew->mapping);
	MemoryContextSwitchTo(callers);
	MemoryContextDelete(memory);
	return launched;
}

static void
idle_until(Leader *leader, int64 until)
{
	for (int64 left_ns; (left_ns = until - clock_ns()) > 0; crew_check(&leader->crew))
	{
		if (left_ns > LATCH_SLACK_NS)
			crew_nap(Min(left_ns - LATCH_SLACK_NS / 2, watchdog_period_ns(leader->watchdog)));
		else
			pg_usleep((long) (left_ns / NANOS_PER_US) + 1);
	}
}

/* Notes how well a slice that was due to begin at "due_at" kept to the timetable. */
static void
note_timekeeping(Tally *tally, const Slice *slice, int64 due_at)
{
	int64 now = clock_ns();

	tally->overlap_ns += Max(now - slice->ends_at, 0);
	if (!slice->warm_up)
		tally->handover_ns += Max(now - due_at - slice->settle_ns - slice->measure_ns, 0);
}

static void
work_through_slices(Leader *leader, void *argument)
{
	SlicesTask *task = argument;
	const RoundPlan *plan = task->plan;
	Segment *segment = leader->crew.segment;
	Meter *meter = meter_create(leader);
	int64 throttled_before = cgroup_cpu_quota().throttled_periods;
	RoundFacts facts;
	int64 due_at = 0;

	for (const Slice *slice = plan->slices; slice < plan->slices + plan->slice_count; slice++)
	{
		if (slice->side != OTHER_SERVER)
		{
			meter_start(meter, segment);
			lead_slice(leader, slice);
		}
		if (slice->ends_at == 0)
			continue;

		/* The other server is no neighbour to warn of. */
		meter_stop(meter, segment);
		if (slice->side != OTHER_SERVER)
			note_timekeeping(&leader->records[slice->side].tally, slice, due_at);
		else if (slice == plan->slices)
			meter->counted.early_ns = slice->ends_at - clock_ns();
		idle_until(leader, due_at = slice->ends_at);
	}
	meter_stop(meter, segment);

	facts = (RoundFacts){
		.trial = plan->trial,
		.first = plan->first,
		.metered = meter->counted,
		.throttled = cgroup_cpu_quota().throttled_periods > throttled_before,
		.page_size = plan->first ? page_size_at(segment_cell(segment, 0, 0)) : 0,
	};
	assess_sides(leader, &facts, task->by_side);
	for (int side = 0; side < segment->side_count; side++)
		if (task->by_side[side].waits != NULL)
			task->by_side[side].waits =
				memcpy(MemoryContextAlloc(task->callers, sizeof(WaitCounts)),
					   task->by_side[side].waits, sizeof(WaitCounts));
	if (task->per_worker != NULL)
		memcpy(task->per_worker, leader->records[0].per_worker, segment->workers * sizeof(int64));
}

/* "per_worker", unless NULL, gets each worker's acquisitions for side 0. */
void
run_lock_round(const LockSides *locks, const RoundPlan *plan, Measurement *by_side,
			   int64 *per_worker)
{
	SlicesTask task = {plan, by_side, per_worker, CurrentMemoryContext};
	Side sides[MAX_SIDES];

	for (int i = 0; i < locks->count; i++)
	{
		sides[i] = locks->sides[i];
		sides[i].workload.sample_waits |= plan->trial;
	}
	with_workers(&(LockSides){sides, locks->count, locks->workers}, plan, false,
				 work_through_slices, &task);
}

static void
pass_messages(Leader *leader, void *argument)
{
	MessagesTask *task = argument;

	task->elapsed_ns = lead_messages(leader, task->messages, task->verify);
}

/* Returns the nanoseconds from the first message sent to the last one back. */
int64
time_messages(const Side *side, int workers, int64 messages, bool verify)
{
	MessagesTask task = {.messages = messages, .verify = verify};
	int64 hops = messages * workers;
	bool fleeting =
		hops <= FLEETING_HOPS && hops * strlen(side->workload.message) <= FLEETING_BYTES;

	check_workload_fits(&side->workload, workers);
	progress_begin();
	with_workers(&(LockSides){side, 1, workers}, &(RoundPlan){0}, fleeting, pass_messages, &task);
	return task.elapsed_ns;
}

/* The server has no call for this, so we take the slots and give them back. */
int
count_worker_slots(int wanted)
{
	Side idle = {find_lock("none"), default_workload(PATTERN_TIGHT)};

	return with_workers(&(LockSides){&idle, 1, wanted}, &(RoundPlan){0}, true, NULL, NULL);
}
