/*
 * statistics.c
 *	  The path that adds a backend's counts to the cumulative statistics.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "pgstat.h"
#include "utils/fmgrprotos.h"
#include "utils/rel.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "operations/path.h"
#if HAS_SHARED_STATISTICS
#include "utils/pgstat_internal.h"
#endif

/* A catalog that every database has, and that few sessions scan. */
#define COUNTED_TABLE AccessMethodRelationId

static const char *
lacks_shared_statistics(void)
{
	if (!HAS_SHARED_STATISTICS)
		return "this server sends its statistics to a collector";
	return pgstat_track_counts ? NULL : "track_counts is off";
}

static int64
scans_on_record(void)
{
	pgstat_clear_snapshot();
	return DatumGetInt64(
		DirectFunctionCall1(pg_stat_get_numscans, ObjectIdGetDatum(COUNTED_TABLE)));
}

static void
note_scans(PathWorker *me)
{
	*(int64 *) me->shared = scans_on_record();
}

#if HAS_SHARED_STATISTICS
static void
flush_unless_locked(PgStat_Kind kind, Oid object)
{
	PgStat_EntryRef *entry = pgstat_fetch_pending_entry(kind, MyDatabaseId, object);

	if (entry != NULL && pgstat_get_kind_info(kind)->flush_pending_cb(entry, true))
		pgstat_delete_pending_entry(entry);
}
#endif

/*
 * A backend does this at most once a second, but a thousand backends do it all the time.  Such a
 * routine flush waits for no lock, and keeps for later what it cannot deliver.  pgstat_report_stat()
 * would either wait or return at once, so we make its calls ourselves.
 */
static void
count_and_flush(PathWorker *me)
{
	MemoryContext callers = CurrentMemoryContext;
	Relation table = table_open(COUNTED_TABLE, AccessShareLock);

	pgstat_count_heap_scan(table);
	table_close(table, AccessShareLock);
	CommitTransactionCommand();
#if HAS_SHARED_STATISTICS
	pgstat_update_dbstats(GetCurrentTimestamp());
	flush_unless_locked(PGSTAT_KIND_RELATION, COUNTED_TABLE);
	flush_unless_locked(PGSTAT_KIND_DATABASE, InvalidOid);
#endif
	StartTransactionCommand();
	MemoryContextSwitchTo(callers);
}

static void
flush_the_rest(PathWorker *me)
{
	MemoryContext callers = CurrentMemoryContext;

	CommitTransactionCommand();
	pgstat_report_stat(true);
	StartTransactionCommand();
	MemoryContextSwitchTo(callers);
}

static bool
all_scans_arrived(PathWorker *me)
{
	return scans_on_record() - *(int64 *) me->shared >= me->steps;
}

DEFINE_PATH(
	stats_flush,
	.stresses =
		"counts a scan of one table, commits, and flushes the statistics that are not locked",
	.stands_for = "many sessions that report on the same tables",
	.source_files = "pgstat pgstat_shmem pgstat_relation pgstat_database",
	.harm = "adds to the statistics", .lacks = lacks_shared_statistics,
	.shared_size = sizeof(int64), .set_up = note_scans, .step = count_and_flush,
	.leave = flush_the_rest, .proof = "the shared statistics have each scan",
	.prove = all_scans_arrived);
