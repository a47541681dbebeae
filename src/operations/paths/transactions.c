/*
 * transactions.c
 *	  Paths through the process array: snapshots and commits.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "storage/proc.h"
#include "utils/snapmgr.h"

#include "operations/path.h"

#define SNAPSHOTS_PER_COMMIT 8

/* A worker's state is the ID of the last transaction that it committed. */
static void
remember_no_commit(PathWorker *me)
{
	me->state = palloc0(sizeof(TransactionId));
}

/* As for a statement, the snapshot is made active and dropped, so the next one must set the xmin anew. */
static void
take_snapshot(PathWorker *me)
{
	Snapshot snapshot = GetTransactionSnapshot();

	require_result(TransactionIdIsNormal(MyProc->xmin) &&
					   (int32) (snapshot->xmax - snapshot->xmin) >= 0,
				   "made a snapshot that protects nothing");
	PushActiveSnapshot(snapshot);
	InvalidateCatalogSnapshot();
	PopActiveSnapshot();
	require_result(!TransactionIdIsValid(MyProc->xmin), "kept the xmin of a snapshot that is gone");
}

DEFINE_PATH(snapshot, .stresses = "takes a snapshot and drops it, while nobody commits",
			.stands_for = "each statement of a read-only load",
			.source_files = "procarray snapmgr lwlock", .step = take_snapshot,
			.proof = "each snapshot is in order, and the process advertises an xmin");

static void
commit_with_id(PathWorker *me)
{
	*(TransactionId *) me->state = GetTopTransactionId();
	next_transaction();
}

static void
check_last_commit(PathWorker *me)
{
	TransactionId committed = *(TransactionId *) me->state;

	if (!TransactionIdIsValid(committed))
		return;
	require_result(!XidInMVCCSnapshot(committed, GetTransactionSnapshot()),
				   "made a snapshot that misses an earlier commit");
	require_result(TransactionIdDidCommit(committed), "lost a commit");
}

static void
take_snapshot_or_commit(PathWorker *me)
{
	take_snapshot(me);
	if (me->steps % SNAPSHOTS_PER_COMMIT == 0)
		commit_with_id(me);
}

DEFINE_PATH(
	snapshot_commits,
	.stresses = "takes a snapshot, and after every eighth commits, so most must be built anew",
	.stands_for = "each statement of a load that also writes",
	.source_files = "procarray snapmgr proc varsup xact", .harm = "uses up transaction IDs",
	.join = remember_no_commit, .step = take_snapshot_or_commit, .leave = check_last_commit,
	.proof = "a snapshot sees the worker's last commit");

static bool
wrote_commit_records(PathWorker *me)
{
	return me->wal.wal_records >= me->steps;
}

DEFINE_PATH(xact_commit, .stresses = "begins a transaction, takes an ID and commits, with no flush",
			.stands_for = "very short transactions that write",
			.source_files = "procarray varsup xact clog slru", .harm = "uses up transaction IDs",
			.join = remember_no_commit, .step = commit_with_id, .leave = check_last_commit,
			.proof = "each step writes a commit record, and the last one reads as committed",
			.prove = wrote_commit_records);
