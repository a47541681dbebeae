/*
 * path_operation.c
 *	  The operation that goes down one of the server's paths.
 *
 * A worker is in a transaction for the length of a slice, and in none between
 * slices.  So one side holds nothing while another runs, and whatever a step has
 * leaked shows as the transaction ends.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "common/random.h"
#include "locks/server_spins.h"
#include "locks/work.h"
#include "operations/operation.h"
#include "operations/path_list.h"
#include "scratch/files.h"

/* The side's own part of the segment.  The first worker fills it in as it sets up. */
typedef struct PathMemory
{
	Oid file_number;
	char apart[CACHE_LINE - sizeof(Oid)];
	char for_the_path[FLEXIBLE_ARRAY_MEMBER];
} PathMemory;

typedef struct PathState
{
	PathWorker worker;
	LoopSettings settings;
	uint64 chain; /* see do_work() */
	int spins_per_delay;

	/* As they were when the slice began. */
	BufferUsage buffers_before;
	WalUsage wal_before;
	const char *query_before;
} PathState;

static MemoryContext step_memory;

void
wrong_result(const char *what)
{
	ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("the server %s", what));
	pg_unreachable();
}

uint32
path_random(PathWorker *me, uint32 bound)
{
	return random_below(&me->random, bound);
}

static void
begin_transaction(void)
{
	StartTransactionCommand();

	/* At a higher level, a transaction would take only one snapshot. */
	XactIsoLevel = XACT_READ_COMMITTED;
}

void
next_transaction(void)
{
	MemoryContext callers = CurrentMemoryContext;

	CommitTransactionCommand();
	begin_transaction();
	MemoryContextSwitchTo(callers);
}

static bool
suits_a_path(const Workload *workload, const WorkloadField *field)
{
	Workload usual = default_workload(PATTERN_TIGHT);

	if (strcmp(field->name, "pin") == 0)
		return strchr(workload->pin, '@') == NULL;
	if (strcmp(field->name, "hold_ns") == 0 && workload->hold_ns == 0)
		return true;
	return field_suits_paths(field) || !field_differs(workload, &usual, field);
}

static void
path_accept(Side *side)
{
	const ServerPath *path = side->path;

	if (why_unavailable(path) != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("path \"%s\" is not available: %s", path->name, why_unavailable(path)));
	for (const WorkloadField *field = workload_fields; field->name; field++)
		if (!suits_a_path(&side->workload, field))
			ereport(
				ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s = %s means nothing for path \"%s\"", field->name,
					   pnstrdup(field_text(&side->workload, field), 20), path->name),
				errhint(
					"A path takes think_ns, think_jitter_pct, sample_waits, and a pin with no node."));
	if (side->argument != NULL && path->accept == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("path \"%s\" takes nothing after its name", path->name));
	if (side->argument != NULL)
		path->accept(side->argument);
	side->workload.hold_ns = 0;
}

static SideMemory
path_memory(const Side *side)
{
	return (SideMemory){.own_size = sizeof(PathMemory) + side->path->shared_size};
}

static PathState *
state_of(Participant *me)
{
	PathState *state = me->state;

	if (state != NULL)
		return state;
	if (step_memory == NULL)
		step_memory = AllocSetContextCreate(TopMemoryContext, "path steps", ALLOCSET_DEFAULT_SIZES);
	me->state = state = palloc0(sizeof(PathState));
	state->worker = (PathWorker){
		.number = me->number,
		.workers = me->segment->workers,
		.shared = ((PathMemory *) own_memory(me))->for_the_path,
		.argument = me->side->argument,
		.participant = me,
		.random = me->segment->seed + ((uint64) me->number << 32),
	};
	state->settings = loop_settings(&me->side->workload);
	state->spins_per_delay = FIRST_SERVER_SPINS;
	return state;
}

static void
open_transaction(Participant *me)
{
	MemoryContext callers = CurrentMemoryContext;
	PathState *state = state_of(me);

	begin_transaction();
	MemoryContextSwitchTo(callers);
	if (me->side->path->pages != NULL)
		state->worker.relation =
			open_scratch_relation(((PathMemory *) own_memory(me))->file_number);
}

static void
close_transaction(Participant *me)
{
	MemoryContext callers = CurrentMemoryContext;

	if (me->side->path->pages != NULL)
		close_scratch_relation(state_of(me)->worker.relation);
	CommitTransactionCommand();
	MemoryContextSwitchTo(callers);
}

static void
call_in_transaction(Participant *me, void (*callback)(PathWorker *))
{
	open_transaction(me);
	if (callback != NULL)
		callback(&state_of(me)->worker);
	close_transaction(me);
}

static void
path_set_up(Participant *me)
{
	if (me->side->path->pages != NULL)
	{
		MemoryContext callers = CurrentMemoryContext;

		begin_transaction();
		((PathMemory *) own_memory(me))->file_number = make_scratch_file(me->side->path->pages());
		CommitTransactionCommand();
		MemoryContextSwitchTo(callers);
	}
	call_in_transaction(me, me->side->path->set_up);
}

static void
path_join(Participant *me)
{
	call_in_transaction(me, me->side->path->join);
}

static void
path_enter_slice(Participant *me)
{
	PathState *state = me->state;

	open_transaction(me);
	if (me->side->path->enter != NULL)
		me->side->path->enter(&state->worker);
	set_server_spins(state->spins_per_delay);
	state->buffers_before = pgBufferUsage;
	state->wal_before = pgWalUsage;

	/* The server logs this with an error. */
	state->query_before = debug_query_string;
	debug_query_string = me->side->name;
}

/* An LWLock that is still held has interrupts held off too. */
static void
check_balance(void)
{
	bool balanced =
		InterruptHoldoffCount == 0 && QueryCancelHoldoffCount == 0 && CritSectionCount == 0;

	/* In a critical section, the error would become a PANIC. */
	CritSectionCount = 0;
	require_result(balanced, "left an LWLock held, or interrupts held off");
}

static uint32
path_repeat(Participant *me, uint32 stint)
{
	PathState *state = me->state;
	const LoopSettings *settings = &state->settings;
	void (*const step)(PathWorker *) = me->side->path->step;
	Window *window = &me->segment->window;
	bool timed = me->timing_weight > 0 && phase_is_measured(CONTROL_PHASE(me->control_seen)) &&
		!window->slice.warm_up;
	MemoryContext callers = MemoryContextSwitchTo(step_memory);
	uint32 made = 0;

	do
	{
		int64 began_at = timed ? clock_ns() : 0;
		uint32 think_loops = settings->think_loops;

		step(&state->worker);
		state->worker.steps++;
		if (timed)
			count_wait(me->waits, clock_ns() - began_at, me->timing_weight);
		if (settings->jitter_loops > 0)
			think_loops += path_random(&state->worker, 2 * settings->jitter_loops + 1) -
				settings->jitter_loops;
		if (think_loops > 0)
			state->chain = do_work(state->chain, think_loops);
	} while (++made < stint && read_control(&window->control) == me->control_seen);

	MemoryContextSwitchTo(callers);
	MemoryContextReset(step_memory);
	check_balance();
	return made;
}

static void
path_step(Participant *me)
{
	PathWorker *worker = &((PathState *) me->state)->worker;
	MemoryContext callers = MemoryContextSwitchTo(step_memory);

	me->side->path->step(worker);
	MemoryContextSwitchTo(callers);
	worker->steps++;
	MemoryContextReset(step_memory);
}

static uintptr_t
path_counted_function(const Participant *me)
{
	return (uintptr_t) me->side->path->step;
}

static void
path_leave_slice(Participant *me)
{
	PathState *state = me->state;

	debug_query_string = state->query_before;
	check_balance();
	BufferUsageAccumDiff(&state->worker.buffers, &pgBufferUsage, &state->buffers_before);
	WalUsageAccumDiff(&state->worker.wal, &pgWalUsage, &state->wal_before);
	state->spins_per_delay = server_spins_per_delay();
	if (me->side->path->leave != NULL)
		me->side->path->leave(&state->worker);
	close_transaction(me);
}

static bool
path_prove(Participant *me)
{
	bool proven;

	open_transaction(me);
	proven = me->side->path->prove == NULL || me->side->path->prove(&state_of(me)->worker);
	close_transaction(me);
	return proven;
}

static void
path_clean_up(Participant *me)
{
	call_in_transaction(me, me->side->path->clean_up);
}

static void
path_describe(const Participant *leader, Measurement *measurement, TrialFacts *facts)
{
	measurement->waits_are_latencies = true;
	if (leader->side->workload.sample_waits)
		measurement->warnings |= WARNING_BIT(WARN_timing_cost);
}

const Operation path_operation = {
	.in_database = true,
	.accept = path_accept,
	.memory = path_memory,
	.set_up = path_set_up,
	.join = path_join,
	.enter_slice = path_enter_slice,
	.repeat = path_repeat,
	.step = path_step,
	.counted_function = path_counted_function,
	.leave_slice = path_leave_slice,
	.prove = path_prove,
	.clean_up = path_clean_up,
	.describe = path_describe,
};
