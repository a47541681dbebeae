/*
 * wal.c
 *	  Paths that write WAL.  Their records are no-ops, which replay passes over.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "access/xloginsert.h"
#include "catalog/pg_control.h"

#include "compat.h"
#include "operations/path.h"

/* About as large as the record of a small INSERT. */
static char payload[64];

/* A worker's state is the end of its last record. */
static void
remember_no_record(PathWorker *me)
{
	me->state = palloc0(sizeof(XLogRecPtr));
}

static void
insert_record(PathWorker *me)
{
	XLogRecPtr *last_end = me->state;
	XLogRecPtr end;

	XLogBeginInsert();
	XLogRegisterData(payload, sizeof(payload));
	end = XLogInsert(RM_XLOG_ID, XLOG_NOOP);
	require_result(end > *last_end, "put a WAL record before an earlier one");
	*last_end = end;
}

static bool
wrote_records(PathWorker *me)
{
	return me->wal.wal_records >= me->steps && me->wal.wal_bytes >= me->steps * sizeof(payload);
}

DEFINE_PATH(wal_insert, .stresses = "inserts a WAL record of 64 bytes",
			.stands_for = "bulk writes, or synchronous_commit = off",
			.source_files = "xlog xloginsert lwlock s_lock", .harm = "writes WAL",
			.join = remember_no_record, .step = insert_record,
			.proof = "the server counts a record and its bytes for each step",
			.prove = wrote_records);

static void
insert_and_flush(PathWorker *me)
{
	insert_record(me);
	XLogFlush(*(XLogRecPtr *) me->state);
}

static void
check_flushed(PathWorker *me)
{
	require_result(flushed_wal_position() >= *(XLogRecPtr *) me->state,
				   "did not flush a WAL record");
}

DEFINE_PATH(wal_flush,
			.stresses = "inserts a WAL record and flushes it, with the server's fsync setting",
			.stands_for = "commits of small transactions, on a very fast disk",
			.source_files = "xlog", .harm = "writes WAL", .join = remember_no_record,
			.step = insert_and_flush, .leave = check_flushed,
			.proof = "the server counts a record for each step, and has flushed the last",
			.prove = wrote_records);
