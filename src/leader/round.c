/*
 * round.c
 *	  One set of fresh workers on a fresh segment, from launch to clean-up.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "storage/ipc.h"
#include "utils/memutils.h"

#include "leader/assess.h"
#include "leader/fit.h"
#include "leader/meter.h"
#include "leader/placement.h"
#include "leader/precautions.h"
#include "leader/progress.h"
#include "leader/round.h"
#include "leader/tracing.h"
#include "platform/affinity.h"
#include "platform/alarm.h"
#include "platform/cgroup.h"
#include "platform/pages.h"

typedef struct Round
{
	const LocalSides *row;
	const RoundPlan *plan;

	int traced_laps; /* 0 unless the workers take turns under the tracer */

	/* If NULL in a round that is not traced, that only finds out how many workers can be had. */
	Measurement *by_side;
	int64 *per_worker; /* of side 0; may be NULL */

	Leader leader;
	MemoryContext for_results;
} Round;

static bool
is_only_a_count(const Round *round)
{
	return round->by_side == NULL && round->traced_laps == 0;
}

static void
end_round_early(int code, Datum argument)
{
	Round *round = (Round *) DatumGetPointer(argument);

	alarm_cancel();
	(void) confine_to_cpus(NULL);

	/* A worker that is stopped may hold a pin, which would hang the removal. */
	if (!abort_workers(&round->leader.workers))
		leave_scratch_in_place();
}

/* Says which side it was, where a round has several, or a client runs rounds on several servers. */
static void
name_running_side(void *argument)
{
	const Round *round = argument;
	const char *name = round->row->sides[round->leader.workers.segment->current_side].name;

	if (!is_only_a_count(round) && round->leader.workers.launched == round->row->workers)
		errcontext("while running %.*s", pg_mbcliplen(name, (int) strlen(name), NAMEDATALEN), name);
}

static void
make_segment(Round *round)
{
	const LocalSides *row = round->row;
	Workers *workers = &round->leader.workers;
	SegmentPlan plan = {
		.workers = row->workers, .seed = round->plan->seed, .side_count = row->count};
	int nodes[MAX_SIDES];

	for (int i = 0; i < round->plan->slice_count; i++)
		plan.slice_count += round->plan->slices[i].side != OTHER_SERVER;
	choose_lock_nodes(row->sides, row->count, nodes);
	for (int side = 0; side < row->count; side++)
		plan.memory[side].node = nodes[side];
	workers->segment = segment_for_sides(row->sides, &plan, &workers->mapping);
	workers->segment->unlisted = is_only_a_count(round);
	workers->segment->turns.most_laps = round->traced_laps;
	workers->sides =
		make_participants(row->sides, workers->segment, workers->mapping, row->workers);
	list_own_slices(workers->segment, round->plan);
	round->leader.watchdog = watchdog_create(workers->segment);

	round->leader.records = palloc0(row->count * sizeof(SideRecord));
	for (int side = 0; side < row->count; side++)
	{
		CpuList *cpus = &round->leader.records[side].cpus;

		workload_cpus(&row->sides[side].workload, row->workers, cpus);
		for (int worker = 0; worker < row->workers; worker++)
			segment_side_workers(workers->segment, side)[worker].cpu =
				cpus->count > 0 ? cpus->cpus[worker % cpus->count] : ANY_CPU;
		workers->segment->sides[side].operations_before = round->plan->operations_before[side];
	}
}

static void *
copy_into(MemoryContext memory, const void *original, Size size)
{
	return original != NULL ? memcpy(MemoryContextAlloc(memory, size), original, size) : NULL;
}

/* The results go into the caller's memory, as they outlive the round. */
static void
measure_round(Round *round)
{
	Leader *leader = &round->leader;
	Segment *segment = leader->workers.segment;

	/* A timetable begins with a slice of nobody's, in which the workers start. */
	bool timetabled = round->plan->slices->side == OTHER_SERVER;
	int64 early_ns = timetabled ? round->plan->slices->ends_at - clock_ns() : 0;
	int64 throttled_before = cgroup_cpu_quota().throttled_periods;
	Meter *meter = meter_start(leader);
	RoundFacts facts;

	supervise_slices(leader);
	facts = (RoundFacts){
		.trial = round->plan->trial,
		.first = round->plan->first,
		.timetabled = timetabled,
		.metered = meter_read(meter, segment),
		.throttled = cgroup_cpu_quota().throttled_periods > throttled_before,
		.page_size = round->plan->first ? page_size_at(common_memory(leader->workers.sides)) : 0,
	};
	facts.metered.early_ns = early_ns;
	assess_sides(leader, &facts, round->by_side);

	for (Measurement *side = round->by_side; side < round->by_side + segment->side_count; side++)
	{
		side->waits = copy_into(round->for_results, side->waits, sizeof(WaitHistogram));
		side->events = copy_into(round->for_results, side->events, sizeof(WaitEvents));
	}
	for (int worker = 0; round->per_worker != NULL && worker < segment->workers; worker++)
		round->per_worker[worker] = segment_side_workers(segment, 0)[worker].operations;
}

static void
lead_workers(void *argument)
{
	Round *round = argument;
	Workers *workers = &round->leader.workers;
	ErrorContextCallback context = {.callback = name_running_side, .arg = round};

	PG_ENSURE_ERROR_CLEANUP(end_round_early, PointerGetDatum(round));
	{
		context.previous = error_context_stack;
		error_context_stack = &context;
		if (round->traced_laps > 0)
			describe_memory_to_tracer(workers);
		launch_workers(workers, "test_spinlock_contention_worker");
		if (!is_only_a_count(round))
			require_all_launched(workers);
		if (round->traced_laps > 0)
			supervise_turns(workers);
		else if (round->by_side != NULL)
		{
			await_workers_ready(workers);
			step_aside(round->row->sides, round->row->count, round->row->workers);
			measure_round(round);
			(void) confine_to_cpus(NULL);
		}
		dismiss_workers(workers);
	}
	PG_END_ENSURE_ERROR_CLEANUP(end_round_early, PointerGetDatum(round));
}

/* Returns the number of workers that were launched. */
static int
run_round(Round *round)
{
	/*
	 * The segment's detach callbacks use the queue handles, and an abort frees
	 * the executor's memory before it runs them.
	 */
	MemoryContext memory = AllocSetContextCreate(CurTransactionContext, "spinlock contention round",
												 ALLOCSET_DEFAULT_SIZES);
	Workers *workers = &round->leader.workers;

	round->for_results = MemoryContextSwitchTo(memory);
	make_segment(round);
	if (OidIsValid(workers->segment->caller.database))
		run_with_precautions(round->row->sides, round->row->count, lead_workers, round);
	else
		lead_workers(round);
	dsm_detach(workers->mapping);
	MemoryContextSwitchTo(round->for_results);
	MemoryContextDelete(memory);
	return workers->launched;
}

/* "per_worker", unless NULL, gets each worker's operations for side 0. */
void
run_local_round(const LocalSides *row, const RoundPlan *plan, Measurement *by_side,
				int64 *per_worker)
{
	Side sides[MAX_SIDES];

	/* A trial must see every long wait, whatever that costs. */
	for (int i = 0; i < row->count; i++)
	{
		sides[i] = row->sides[i];
		sides[i].workload.sample_waits |= plan->trial;
	}
	run_round(&(Round){&(LocalSides){sides, row->count, row->workers}, plan, .by_side = by_side,
					   .per_worker = per_worker});
}

void
run_traced_round(const LocalSides *row, int most_laps)
{
	run_round(&(Round){row, &(RoundPlan){0}, .traced_laps = most_laps});
}

/* The server has no call for this, so we take the slots and give them back. */
int
count_worker_slots(int wanted)
{
	Workload workload = default_workload(PATTERN_TIGHT);
	Side idle = side_named("none", &workload);

	return run_round(&(Round){&(LocalSides){&idle, 1, wanted}, &(RoundPlan){0}});
}
