/*
 * page_names.c
 *	  Tells the tracer or the simulator which page is in each buffer.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/buf_internals.h"
#include "utils/lsyscache.h"

#include "compat.h"
#if HAS_FILE_LOCATORS
#include "utils/relfilenumbermap.h"
#else
#include "utils/relfilenodemap.h"
#endif
#include "operations/page_names.h"
#include "platform/tracer.h"

/* Nothing else runs, so the tags are read without a lock. */
static void
name_pages(void)
{
	for (int buffer = 0; buffer < NBuffers; buffer++)
	{
		BufferTag tag = GetBufferDescriptor(buffer)->tag;
		Oid relation;
		char *name;

		if (database_of_page(tag) != MyDatabaseId || tag.forkNum != MAIN_FORKNUM)
			continue;
		relation = relation_of_page(tag);
		name = OidIsValid(relation) ? get_rel_name(relation) : NULL;
		for (char *c = name; c != NULL && *c != '\0'; c++)
			*c = (char) ((unsigned char) *c < ' ' ? ' ' : *c);
		if (name != NULL)
			send_named((Mark){MARK_PAGE, tag.blockNum, .length = BLCKSZ,
							  .stride = (uint64) buffer * BLCKSZ},
					   name);
	}
}

void
name_pages_in_buffers(void)
{
	MemoryContext callers = CurrentMemoryContext;
	bool needs_transaction = !IsTransactionState();

	if (needs_transaction)
		StartTransactionCommand();
	name_pages();
	if (needs_transaction)
		CommitTransactionCommand();
	MemoryContextSwitchTo(callers);
}
