/*
 * receipts.c
 *	  The record of what runs have made, which alone allows its removal.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "access/transam.h"
#include "miscadmin.h"
#include "storage/fd.h"

#include "common/units.h"
#include "platform/clock.h"
#include "platform/settings.h"
#include "scratch/receipts.h"

#define RECEIPTS MODULE_NAME ".receipts"

static const char *const kind_names[] = {"folder", "file", "schema"};

static char *
name_of(const Receipt *receipt)
{
	return psprintf("%s.%u.%u.%u", kind_names[receipt->kind], receipt->number, receipt->database,
					receipt->schema);
}

void
write_receipt(const Receipt *receipt)
{
	char *path = psprintf(RECEIPTS "/%s", name_of(receipt));
	int file;

	(void) MakePGDirectory(RECEIPTS);
	file = OpenTransientFile(path, O_WRONLY | O_CREAT);
	if (file < 0 || CloseTransientFile(file) != 0)
		ereport(ERROR, errcode_for_file_access(), errmsg("could not create file \"%s\": %m", path));
	fsync_fname(RECEIPTS, true);
}

void
discard_receipt(const Receipt *receipt)
{
	(void) unlink(psprintf(RECEIPTS "/%s", name_of(receipt)));
	(void) rmdir(RECEIPTS);
}

List *
receipts_for(ReceiptKind kind)
{
	DIR *folder = AllocateDir(RECEIPTS);
	List *receipts = NIL;
	struct dirent *entry;

	if (folder == NULL && errno == ENOENT)
		return NIL;
	while ((entry = ReadDir(folder, RECEIPTS)) != NULL)
	{
		Receipt *receipt = palloc0(sizeof(Receipt));
		Oid *fields[] = {&receipt->number, &receipt->database, &receipt->schema};
		char *rest = entry->d_name + strcspn(entry->d_name, ".");

		receipt->kind = kind;
		for (size_t i = 0; i < lengthof(fields) && *rest == '.'; i++)
			*fields[i] = (Oid) strtoul(rest + 1, &rest, 10);
		if (strcmp(name_of(receipt), entry->d_name) == 0)
			receipts = lappend(receipts, receipt);
	}
	FreeDir(folder);
	return receipts;
}

static Oid last_number = InvalidOid;

/* For where instructions are counted, which must not depend on a number's hash. */
void
use_fixed_scratch_numbers(void)
{
	last_number = 1;
}

/* A number to try for a new file or schema.  None comes again soon, as another process may still have the earlier file open. */
Oid
next_scratch_number(void)
{
	if (last_number == InvalidOid && IsUnderPostmaster)
		last_number = (Oid) (clock_ns() / NANOS_PER_US % PG_INT32_MAX);
	return FirstNormalObjectId + ++last_number;
}
