/*
 * alone.c
 *	  Runs an operation in the calling backend, with no workers.
 *
 * This is for counting instructions under valgrind, in single-user mode.  The
 * backend plays the part of a round's only worker, with no clock and no window.
 * tools/spintools/counts.py has callgrind count only within counted_operations().
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/memutils.h"
#include "utils/portal.h"
#include "utils/snapmgr.h"

#include "leader/alone.h"
#include "leader/launcher.h"
#include "operations/scratch.h"
#include "operations/script.h"

static ALWAYS_INLINE void
repeat_step(Participant *me, int operations)
{
	void (*step)(Participant *) = me->side->operation->step;

	for (int i = 0; i < operations; i++)
	{
		step(me);
		CHECK_FOR_INTERRUPTS();
	}
}

/* This is not static, so that the compiler keeps its name. */
extern void counted_operations(Participant *me, int operations);

pg_noinline void
counted_operations(Participant *me, int operations)
{
	repeat_step(me, operations);
}

static void
run_batches(Participant *me, int operations, int batches)
{
	if (me->side->operation->in_database)
		prepare_scratch();
	CALL_OPERATION(set_up, me);
	CALL_OPERATION(join, me);
	CALL_OPERATION(open_slice, me);
	CALL_OPERATION(enter_slice, me);

	/* A first batch fills the caches and resolves the symbols, and is not counted. */
	repeat_step(me, operations);
	for (int batch = 0; batch < batches; batch++)
		counted_operations(me, operations);

	CALL_OPERATION(leave_slice, me);
	if (InterruptHoldoffCount != 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("lock \"%s\" left interrupts held off", me->side->name));
	if (me->side->operation->prove != NULL && !me->side->operation->prove(me))
		ereport(WARNING, errmsg("%s", warning_texts[WARN_unproven].meaning));
	CALL_OPERATION(clean_up, me);
	if (me->side->operation->in_database)
		remove_scratch();
}

/*
 * Our own pins and locks must go before another process can remove what the path
 * has made.  In single-user mode there is none, and the next run has to clean up.
 */
static void
end_early(int code, Datum in_database)
{
	if (!DatumGetBool(in_database))
		return;
	AbortCurrentTransaction();
	restore_script_settings();
	if (IsUnderPostmaster)
		have_scratch_removed();
	release_scratch();
}

void
run_alone(const Side *side, int operations, int batches)
{
	SegmentPlan plan = {.workers = 1, .side_count = 1, .memory = {{.node = -1}}};
	bool in_database = side->operation->in_database;
	MemoryContext callers = CurrentMemoryContext;
	Participant *me;

	if (side->operation->step == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a ring cannot run in one process"));
	me = make_participants(side, segment_for_sides(side, &plan, NULL), NULL, 0);
	if (in_database)
		claim_scratch();

	/* A path begins and ends transactions by itself, as VACUUM does. */
	ForgetPortalSnapshots();
	CommitTransactionCommand();
	MemoryContextSwitchTo(callers);
	PG_ENSURE_ERROR_CLEANUP(end_early, BoolGetDatum(in_database));
	{
		run_batches(me, operations, batches);
	}
	PG_END_ENSURE_ERROR_CLEANUP(end_early, BoolGetDatum(in_database));
	StartTransactionCommand();
	MemoryContextSwitchTo(callers);
	if (in_database)
		release_scratch();
}
