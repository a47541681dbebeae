/*
 * files.c
 *	  Relations that no catalog knows of, for the paths that need only pages.
 *
 * A table would cost WAL and a transaction ID, which a harmless path must not
 * use.  So these files lie in the folder of a database that does not exist.
 */
#include "postgres.h"

#include <unistd.h>

#include "access/xlogutils.h"
#include "catalog/pg_tablespace.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/md.h"
#include "storage/smgr.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "compat.h"
#include "scratch/files.h"
#include "scratch/receipts.h"

#define SCRATCH_FOLDER "base/" CppAsString2(SCRATCH_DATABASE)

/* What smgropen() takes for a relation that is not temporary. */
#define NO_BACKEND (-1)

static FileLocator
scratch_file(Oid file_number)
{
	return (FileLocator){DEFAULTTABLESPACE_OID, SCRATCH_DATABASE, file_number};
}

Relation
open_scratch_relation(Oid file_number)
{
	/* The storage manager may point into the entry, even after an error. */
	MemoryContext callers = MemoryContextSwitchTo(TopMemoryContext);
	Relation relation = CreateFakeRelcacheEntry(scratch_file(file_number));

	MemoryContextSwitchTo(callers);
	relation->rd_rel->relpersistence = RELPERSISTENCE_UNLOGGED;

	/* For a table, RelationGetNumberOfBlocks() would call an access method, and this has none. */
	relation->rd_rel->relkind = RELKIND_INDEX;

	/* The handle that it came with is freed by a commit.  One that it opens itself is not. */
	relation->rd_smgr = NULL;
	return relation;
}

void
close_scratch_relation(Relation relation)
{
	RelationCloseSmgr(relation);
	FreeFakeRelcacheEntry(relation);
}

/* Removing a relation removes all its forks. */
static bool
is_taken(Oid file_number)
{
	for (int fork = 0; fork <= MAX_FORKNUM; fork++)
		if (smgrexists(smgropen(scratch_file(file_number), NO_BACKEND), (ForkNumber) fork))
			return true;
	return false;
}

/* Leaves the pages clean, so that no step pays for writing them. */
static void
fill_relation(Relation relation, BlockNumber pages)
{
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

Oid
make_scratch_file(BlockNumber pages)
{
	Oid file_number = next_scratch_number();
	Relation relation;

	while (is_taken(file_number))
		file_number = next_scratch_number();
	if (access(SCRATCH_FOLDER, F_OK) != 0)
		write_receipt(&(Receipt){RECEIPT_FOLDER});
	write_receipt(&(Receipt){RECEIPT_FILE, file_number});
	smgrcreate(smgropen(scratch_file(file_number), NO_BACKEND), MAIN_FORKNUM, false);
	relation = open_scratch_relation(file_number);
	fill_relation(relation, pages);
	close_scratch_relation(relation);
	return file_number;
}

void
remove_scratch_files(void)
{
	List *files = receipts_for(RECEIPT_FILE);
	ListCell *cell;

	foreach(cell, files)
	{
		FileLocator file = scratch_file(((Receipt *) lfirst(cell))->number);

		/* As in redo, a file goes at once, and not at the next checkpoint. */
		DropRelationFiles(&file, 1, true);
		discard_receipt(lfirst(cell));
	}
	if (receipts_for(RECEIPT_FOLDER) == NIL)
		return;

	/* This fails if somebody else has put a file there. */
	(void) rmdir(SCRATCH_FOLDER);
	discard_receipt(&(Receipt){RECEIPT_FOLDER});
}
