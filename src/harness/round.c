/*
 * round.c
 *	  One set of fresh workers on a fresh segment, from launch to clean-up.
 */
#include "postgres.h"

#include "storage/ipc.h"
#include "utils/memutils.h"

#include "harness/alarm.h"
#include "harness/leader.h"
#include "harness/progress.h"
#include "platform/pages.h"

typedef void (*RoundTask)(Leader *leader, void *argument);

typedef struct SlicesTask
{
	const RoundPlan *plan;
	Totals *totals_by_side;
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
	crew_abort((Crew *) DatumGetPointer(crew));
}

/* With no task, only finds out how many workers can be had, and returns that. */
static int
with_workers(const RoundPlan *plan, RoundTask task, void *argument)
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
	int launched;

	crew->sides = plan->sides;
	crew->segment = segment_create(plan->sides, plan->side_count, plan->workers, &crew->mapping);
	crew->segment->seed = plan->seed;

	PG_ENSURE_ERROR_CLEANUP(end_round_early, PointerGetDatum(crew));
	{
		leader_prepare(leader);
		crew_launch(crew);
		if (task != NULL)
		{
			if (crew->launched < plan->workers)
				report_too_few_slots(plan->workers, crew->launched);
			crew_await_ready(crew);
			task(leader, argument);
		}
		crew_dismiss(crew);
	}
	PG_END_ENSURE_ERROR_CLEANUP(end_round_early, PointerGetDatum(crew));

	launched = crew->launched;
	if (plan->page_size != NULL)
		*plan->page_size = page_size_at(segment_cell(crew->segment, 0, 0));
	dsm_detach(crew->mapping);
	MemoryContextSwitchTo(callers);
	MemoryContextDelete(memory);
	return launched;
}

static void
work_through_slices(Leader *leader, void *argument)
{
	SlicesTask *task = argument;

	for (int i = 0; i < task->plan->slice_count; i++)
	{
		const Slice *slice = &task->plan->slices[i];

		lead_slice(leader, slice, &task->totals_by_side[slice->side]);
	}
}

/* Adds to the totals. */
void
run_round(const RoundPlan *plan, Totals *totals_by_side)
{
	SlicesTask task = {plan, totals_by_side};

	with_workers(plan, work_through_slices, &task);
}

static void
pass_messages(Leader *leader, void *argument)
{
	MessagesTask *task = argument;

	task->elapsed_ns = lead_messages(leader, task->messages, task->verify);
}

/* Nanoseconds from the first message sent to the last one back. */
int64
time_messages(const Side *side, int workers, int64 messages, bool verify)
{
	RoundPlan plan = {.sides = side, .side_count = 1, .workers = workers};
	MessagesTask task = {.messages = messages, .verify = verify};

	check_workload_fits(&side->workload, workers);
	progress_begin(0);
	with_workers(&plan, pass_messages, &task);
	return task.elapsed_ns;
}

/* The server has no call for this, so we take the slots and give them back. */
int
count_worker_slots(int wanted)
{
	Side idle = {find_lock("none"), default_workload("tight")};
	RoundPlan plan = {.sides = &idle, .side_count = 1, .workers = wanted};

	return with_workers(&plan, NULL, NULL);
}
