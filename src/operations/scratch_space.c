/*
 * scratch_space.c
 *	  Clears the ground before a round of paths, and again after it.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/pg_class.h"
#include "utils/fmgroids.h"

#include "operations/operation.h"
#include "operations/path.h"
#include "scratch/files.h"
#include "scratch/schemas.h"

/* Outside a disposable cluster no catalog is changed, even for what an earlier run has left. */
void
remove_scratch(const Caller *caller)
{
	if (!OidIsValid(caller->database))
		return;
	remove_scratch_files();
	if (caller->disposable_cluster)
		remove_scratch_schemas();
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
prepare_scratch(const Caller *caller)
{
	MemoryContext callers = CurrentMemoryContext;

	if (!OidIsValid(caller->database))
		return;
	remove_scratch(caller);
	StartTransactionCommand();
	check_scratch_oids();
	CommitTransactionCommand();
	MemoryContextSwitchTo(callers);
}
