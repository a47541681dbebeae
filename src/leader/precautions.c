/*
 * precautions.c
 *	  What the calling backend does round every run of paths, with workers or without.
 *
 * It keeps other runs of paths out, so that every receipt it finds is its own or was
 * left by a crash.  It guards the disks.  And if the run fails, it removes what the
 * paths have made.  Files can go at once.  Schemas take a transaction, and ours is
 * failing: so a backend that lives on has a fresh worker drop them, and one that
 * exits drops them itself, as it does its temporary tables.  No worker could be
 * started then if the server is shutting down or the database is being dropped.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lock.h"
#include "storage/pmsignal.h"

#include "launch/launcher.h"
#include "leader/precautions.h"
#include "operations/path.h"
#include "platform/settings.h"
#include "scratch/disk_guard.h"
#include "scratch/files.h"
#include "scratch/schemas.h"

/* From the start of a run until all that it made is gone. */
static bool owes_files;
static bool owes_schemas;

static LOCKTAG
claim_tag(void)
{
	LOCKTAG tag;

	/* SQL's advisory locks have 1 or 2 in the last field. */
	SET_LOCKTAG_ADVISORY(tag, InvalidOid, SCRATCH_DATABASE, 0, 3);
	return tag;
}

/* In single-user mode there is nobody to keep out, and the lock would add to the cost of each commit. */
static bool
claim_scratch(bool wait)
{
	LOCKTAG tag = claim_tag();

	return !IsUnderPostmaster ||
		LockAcquire(&tag, ExclusiveLock, true, !wait) != LOCKACQUIRE_NOT_AVAIL;
}

static void
release_scratch(void)
{
	LOCKTAG tag = claim_tag();

	if (IsUnderPostmaster)
		(void) LockRelease(&tag, ExclusiveLock, true);
}

void
leave_scratch_in_place(void)
{
	owes_files = owes_schemas = false;
}

/* If another run has the claim by now, it has removed what we left. */
static void
remove_at_exit(int code, Datum unused)
{
	stop_disk_guard();
	if (!(owes_files || owes_schemas) || (IsUnderPostmaster && !PostmasterIsAlive()))
		return;
	AbortOutOfAnyTransaction();
	if (!claim_scratch(false))
		return;
	remove_scratch_files();
	if (owes_schemas)
		remove_scratch_schemas();
}

/* An error in here must not keep the claim, which outlasts transactions. */
static void
remove_after_error(void)
{
	PG_TRY();
	{
		HOLD_INTERRUPTS();
		if (owes_files)
			remove_scratch_files();
		if (owes_schemas && IsUnderPostmaster && has_scratch_schemas())
			have_schemas_removed();
		owes_files = false;
		owes_schemas = owes_schemas && has_scratch_schemas();
		RESUME_INTERRUPTS();
	}
	PG_FINALLY();
	{
		release_scratch();
	}
	PG_END_TRY();
}

static bool
may_write(const Side *side)
{
	return side->path != NULL &&
		(side->path->harm != NULL || side->path->pages != NULL || side->argument != NULL);
}

static void
run_guarded(const Side *sides, int side_count, void (*run)(void *), void *argument)
{
	bool writes = false;

	for (int i = 0; i < side_count; i++)
		writes |= may_write(&sides[i]);
	if (writes)
		start_disk_guard();
	run(argument);
	stop_disk_guard();
	CHECK_FOR_INTERRUPTS();
}

void
run_with_precautions(const Side *sides, int side_count, void (*run)(void *), void *argument)
{
	static bool is_registered = false;
	MemoryContext callers = CurrentMemoryContext;

	if (!is_registered)
		before_shmem_exit(remove_at_exit, 0);
	is_registered = true;
	(void) claim_scratch(true);
	owes_files = true;
	owes_schemas |= disposable_cluster;
	PG_TRY();
	{
		run_guarded(sides, side_count, run, argument);
	}
	PG_CATCH();
	{
		ErrorData *error;

		stop_disk_guard();
		MemoryContextSwitchTo(callers);
		error = CopyErrorData();
		FlushErrorState();
		explain_disk_guard(error);
		remove_after_error();
		ReThrowError(error);
	}
	PG_END_TRY();
	owes_files = false;
	owes_schemas &= !disposable_cluster;
	release_scratch();
}
