/*
 * schemas.c
 *	  Schemas for the set-ups of SQL paths, which only a disposable cluster has.
 *
 * DROP SCHEMA ... CASCADE would also take whatever others have built on the
 * schema, such as a view or a column.  So we list what the schema's owner has in
 * it, and drop that list with RESTRICT.  That still follows automatic dependencies,
 * as from a table to its partitions, so we watch each object go, and give up at
 * one that lies in another schema.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/dependency.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_database.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "compat.h"
#include "scratch/receipts.h"
#include "scratch/schemas.h"

/* pg_dump passes over such a name.  It would otherwise fail whenever we drop a table that it has listed. */
char *
scratch_schema_name(Oid number)
{
	return psprintf("pg_spinlock_scratch_%u", number);
}

Oid
make_scratch_schema(void)
{
	Receipt receipt = {RECEIPT_SCHEMA, next_scratch_number(), MyDatabaseId};

	if (may_create_in_database(MyDatabaseId, GetUserId()) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to create a schema for the set-up"),
				errhint("The role needs the CREATE privilege on this database."));
	while (OidIsValid(get_namespace_oid(scratch_schema_name(receipt.number), true)))
		receipt.number = next_scratch_number();

	/* As for a temporary schema, default privileges do not apply, so no other role can add to it. */
	receipt.schema = NamespaceCreate(scratch_schema_name(receipt.number), GetUserId(), true);
	write_receipt(&receipt);
	return receipt.number;
}

/* InvalidOid for an object of a kind that has no owner. */
static Oid
owner_of(const ObjectAddress *object)
{
	Relation catalog;
	HeapTuple tuple;
	bool is_null = true;
	Datum owner = 0;

	if (!is_objectclass_supported(object->classId) ||
		get_object_attnum_owner(object->classId) == InvalidAttrNumber)
		return InvalidOid;
	catalog = table_open(object->classId, AccessShareLock);
	tuple = get_catalog_object_by_oid(catalog, get_object_attnum_oid(object->classId),
									  object->objectId);
	if (tuple != NULL)
		owner = heap_getattr(tuple, get_object_attnum_owner(object->classId),
							 RelationGetDescr(catalog), &is_null);
	table_close(catalog, AccessShareLock);
	return is_null ? InvalidOid : DatumGetObjectId(owner);
}

/* The schema, and its owner's objects in it. */
static ObjectAddresses *
own_objects(Oid schema_oid)
{
	ObjectAddress schema = {NamespaceRelationId, schema_oid};
	Oid owner = owner_of(&schema);
	ObjectAddresses *objects = new_object_addresses();
	Relation dependencies = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(NamespaceRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(schema_oid));
	scan =
		systable_beginscan(dependencies, DependReferenceIndexId, true, NULL, lengthof(keys), keys);
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Form_pg_depend dependency = (Form_pg_depend) GETSTRUCT(tuple);
		ObjectAddress member = {dependency->classid, dependency->objid, dependency->objsubid};

		if (owner_of(&member) == owner || owner_of(&member) == InvalidOid)
			add_exact_object_address(&member, objects);
	}
	systable_endscan(scan);
	table_close(dependencies, AccessShareLock);
	add_exact_object_address(&schema, objects);
	return objects;
}

/* A schema that others have come to rely on is theirs from then on, and must not fail every later run. */
static void
give_up_if_in_use(void *receipt)
{
	if (geterrcode() != ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST)
		return;
	discard_receipt(receipt);
	errmsg("schema \"%s\" is left in place, because other objects depend on it",
		   scratch_schema_name(((Receipt *) receipt)->number));
	errhint("Drop it yourself once they are no longer needed.");
}

static Oid dropped_schema;
static object_access_hook_type next_access_hook;

/* An object with no schema of its own, such as a trigger, lies in that of its table. */
static Oid
schema_of(const ObjectAddress *object)
{
	List *names = NIL;
	List *arguments = NIL;

	if (is_objectclass_supported(object->classId) &&
		get_object_attnum_namespace(object->classId) != InvalidAttrNumber)
		return get_object_namespace(object);
	(void) getObjectIdentityParts(object, &names, &arguments, true);
	return list_length(names) > 1 ? get_namespace_oid(linitial(names), true) : InvalidOid;
}

static void
refuse_to_drop_outside(ObjectAccessType access, Oid class, Oid id, int sub_id, void *argument)
{
	ObjectAddress object = {class, id, sub_id};
	Oid schema = access == OAT_DROP ? schema_of(&object) : InvalidOid;

	if (OidIsValid(schema) && schema != dropped_schema && !IsToastNamespace(schema))
		ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				errmsg("an object of another schema would be dropped"),
				errdetail("%s would go with it.", getObjectDescription(&object, false)));
	if (next_access_hook != NULL)
		next_access_hook(access, class, id, sub_id, argument);
}

/* The schema may never have been committed, and its OID may be another's by now. */
static void
drop_schema(Receipt *receipt)
{
	const char *name = get_namespace_name(receipt->schema);
	ErrorContextCallback context = {error_context_stack, give_up_if_in_use, receipt};

	if (name == NULL || strcmp(name, scratch_schema_name(receipt->number)) != 0)
		return;
	error_context_stack = &context;
	PushActiveSnapshot(GetTransactionSnapshot());
	dropped_schema = receipt->schema;
	next_access_hook = object_access_hook;
	object_access_hook = refuse_to_drop_outside;
	PG_TRY();
	{
		performMultipleDeletions(own_objects(receipt->schema), DROP_RESTRICT,
								 PERFORM_DELETION_INTERNAL | PERFORM_DELETION_QUIETLY);
	}
	PG_FINALLY();
	{
		object_access_hook = next_access_hook;
	}
	PG_END_TRY();
	PopActiveSnapshot();
	error_context_stack = context.previous;
}

bool
has_scratch_schemas(void)
{
	List *receipts = receipts_for(RECEIPT_SCHEMA);
	ListCell *cell;

	foreach(cell, receipts) if (((Receipt *) lfirst(cell))->database == MyDatabaseId) return true;
	return false;
}

void
remove_scratch_schemas(void)
{
	MemoryContext callers = CurrentMemoryContext;
	List *receipts = receipts_for(RECEIPT_SCHEMA);
	ListCell *cell;

	foreach(cell, receipts)
	{
		Receipt *receipt = lfirst(cell);
		bool is_gone = true;

		StartTransactionCommand();
		if (receipt->database == MyDatabaseId)
			drop_schema(receipt);
		else
			is_gone = !SearchSysCacheExists1(DATABASEOID, ObjectIdGetDatum(receipt->database));

		/* The drop must be on disk before its receipt goes. */
		ForceSyncCommit();
		CommitTransactionCommand();
		MemoryContextSwitchTo(callers);
		if (is_gone)
			discard_receipt(receipt);
	}
}
