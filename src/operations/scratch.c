/*
 * scratch.c
 *	  The files and schemas that paths work on, and their removal.
 *
 * A table would cost WAL and a transaction ID, which a harmless path must not
 * use.  So a path that only needs pages gets a file that no catalog knows of, in
 * the folder of a database that cannot exist.  SQL needs real tables, and gets a
 * schema of its own for each side.
 *
 * Only one round of paths runs in a cluster at a time.  Whatever a round finds in
 * those places was therefore left by a crash, and is removed.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "access/genam.h"
#include "access/table.h"
#include "access/xact.h"
#include "access/xlogutils.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_tablespace.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/fd.h"
#include "storage/lock.h"
#include "storage/md.h"
#include "storage/smgr.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/fmgroids.h"

#include "common/units.h"
#include "compat.h"
#include "operations/path.h"
#include "operations/scratch.h"
#include "platform/clock.h"
#include "platform/settings.h"

/* OIDs just below 10000 are kept for the catalogs of patches in development. */
#define SCRATCH_DATABASE 9999
#define SCRATCH_FOLDER "base/" CppAsString2(SCRATCH_DATABASE)

/* What smgropen() takes for a relation that is not temporary. */
#define NO_BACKEND (-1)

static LOCKTAG
claim_tag(void)
{
	LOCKTAG tag;

	/* SQL's advisory locks have 1 or 2 in the last field. */
	SET_LOCKTAG_ADVISORY(tag, InvalidOid, SCRATCH_DATABASE, 0, 3);
	return tag;
}

/* In single-user mode there is nobody to keep out, and the lock would add to the cost of each commit. */
void
claim_scratch(void)
{
	LOCKTAG tag = claim_tag();

	if (IsUnderPostmaster)
		(void) LockAcquire(&tag, ExclusiveLock, true, false);
}

void
release_scratch(void)
{
	LOCKTAG tag = claim_tag();

	if (IsUnderPostmaster)
		(void) LockRelease(&tag, ExclusiveLock, true);
}

static FileLocator
scratch_file(Oid file_number)
{
	return (FileLocator){DEFAULTTABLESPACE_OID, SCRATCH_DATABASE, file_number};
}

/*
 * A number is not used again soon, as another process may still have the earlier file
 * open.  Single-user mode has no other, and its counts must not depend on the number's hash.
 */
Oid
new_scratch_file_number(void)
{
	static Oid last = InvalidOid;

	if (last == InvalidOid && IsUnderPostmaster)
		last = (Oid) (clock_ns() / NANOS_PER_US % PG_INT32_MAX);
	return FirstNormalObjectId + ++last;
}

Relation
open_scratch_relation(Oid file_number)
{
	/* The storage manager may point into the entry, even after an error. */
	MemoryContext callers = MemoryContextSwitchTo(TopMemoryContext);
	Relation relation = CreateFakeRelcacheEntry(scratch_file(file_number));

	MemoryContextSwitchTo(callers);
	relation->rd_rel->relpersistence = RELPERSISTENCE_UNLOGGED;
	relation->rd_rel->relkind = RELKIND_RELATION;
	return relation;
}

void
close_scratch_relation(Relation relation)
{
	FreeFakeRelcacheEntry(relation);
}

/* Leaves the pages clean, so that no step pays for writing them. */
void
fill_scratch_relation(Relation relation, BlockNumber pages)
{
	smgrcreate(smgropen(scratch_file(relation->rd_lockInfo.lockRelId.relId), NO_BACKEND),
			   MAIN_FORKNUM, false);
	for (BlockNumber block = 0; block < pages; block++)
	{
		Buffer buffer = ReadBufferExtended(relation, MAIN_FORKNUM, P_NEW, RBM_ZERO_AND_LOCK, NULL);

		PageInit(BufferGetPage(buffer), BLCKSZ, 0);
		*(BlockNumber *) PageGetContents(BufferGetPage(buffer)) = block;
		MarkBufferDirty(buffer);
		UnlockReleaseBuffer(buffer);
		CHECK_FOR_INTERRUPTS();
	}
	FlushRelationBuffers(relation);
}

char *
scratch_schema(int side)
{
	return psprintf(MODULE_NAME "_scratch_%d", side);
}

static void
remove_files(void)
{
	DIR *folder = AllocateDir(SCRATCH_FOLDER);
	struct dirent *entry;

	if (folder == NULL && errno == ENOENT)
		return;
	while ((entry = ReadDir(folder, SCRATCH_FOLDER)) != NULL)
	{
		FileLocator file = scratch_file(atooid(entry->d_name));

		/* As in redo, a file goes at once, and not at the next checkpoint. */
		if (atooid(entry->d_name) != InvalidOid)
			DropRelationFiles(&file, 1, true);
	}
	FreeDir(folder);
	(void) rmdir(SCRATCH_FOLDER);
}

static void
remove_schemas(void)
{
	for (int side = 0; side < MAX_SIDES; side++)
	{
		ObjectAddress schema = {NamespaceRelationId, get_namespace_oid(scratch_schema(side), true)};

		if (!OidIsValid(schema.objectId))
			continue;
		PushActiveSnapshot(GetTransactionSnapshot());
		performDeletion(&schema, DROP_CASCADE,
						PERFORM_DELETION_INTERNAL | PERFORM_DELETION_QUIETLY);
		PopActiveSnapshot();
		CommandCounterIncrement();
	}
}

void
remove_scratch(void)
{
	MemoryContext callers = CurrentMemoryContext;

	StartTransactionCommand();
	remove_files();
	remove_schemas();
	CommitTransactionCommand();
	MemoryContextSwitchTo(callers);
}

/* A relation gets one of these only if the cluster has nearly used up its OIDs. */
static void
check_scratch_oids(void)
{
	Relation catalog = table_open(RelationRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;

	ScanKeyInit(&keys[0], Anum_pg_class_oid, BTGreaterEqualStrategyNumber, F_OIDGE,
				ObjectIdGetDatum(FIRST_SCRATCH_OID));
	ScanKeyInit(&keys[1], Anum_pg_class_oid, BTLessStrategyNumber, F_OIDLT,
				ObjectIdGetDatum(FIRST_SCRATCH_OID + SCRATCH_OIDS));
	scan = systable_beginscan(catalog, ClassOidIndexId, true, NULL, lengthof(keys), keys);
	if (systable_getnext(scan) != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
				errmsg("a relation has one of the OIDs from %u on, which paths lock",
					   FIRST_SCRATCH_OID),
				errhint("Use another database."));
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
}

void
prepare_scratch(void)
{
	MemoryContext callers = CurrentMemoryContext;

	remove_scratch();
	StartTransactionCommand();
	check_scratch_oids();
	CommitTransactionCommand();
	MemoryContextSwitchTo(callers);
}
