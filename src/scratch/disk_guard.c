/*
 * disk_guard.c
 *	  Ends a run before it fills a disk of the cluster.
 *
 * The server PANICs if it cannot write WAL.  A look between two steps would not do,
 * as one statement of a set-up or a step can write any amount.  So the calling backend
 * looks from a timer, whether it leads workers or runs the path itself, and cancels
 * its own query when room is short.
 */
#include "postgres.h"

#include <sys/statvfs.h>

#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "storage/fd.h"
#include "utils/timeout.h"

#include "platform/settings.h"
#include "scratch/disk_guard.h"

/* In this time even a very fast disk takes well under the default reserve. */
#define PERIOD_MS 25

static TimeoutId timer = MAX_TIMEOUTS;
static List *folders;
static const char *volatile short_of_room;

/* This runs in a signal handler. */
static void
look_at_disks(void)
{
	ListCell *cell;

	foreach(cell, folders)
	{
		struct statvfs disk;

		if (statvfs(lfirst(cell), &disk) == 0 &&
			(double) disk.f_bavail * (double) disk.f_frsize < disk_reserve_mb * 1024.0 * 1024)
			short_of_room = lfirst(cell);
	}
	if (short_of_room != NULL)
		QueryCancelPending = InterruptPending = true;
	enable_timeout_after(timer, PERIOD_MS);
}

void
start_disk_guard(void)
{
	DIR *tablespaces = AllocateDir("pg_tblspc");
	struct dirent *entry;

	folders = list_make2("base", "pg_wal");
	while ((entry = ReadDir(tablespaces, "pg_tblspc")) != NULL)
		if (entry->d_name[0] != '.')
			folders = lappend(folders, psprintf("pg_tblspc/%s", entry->d_name));
	FreeDir(tablespaces);
	if (timer == MAX_TIMEOUTS)
		timer = RegisterTimeout(USER_TIMEOUT, look_at_disks);
	short_of_room = NULL;
	look_at_disks();
	CHECK_FOR_INTERRUPTS();
}

void
stop_disk_guard(void)
{
	if (timer != MAX_TIMEOUTS)
		disable_timeout(timer, false);
}

void
explain_disk_guard(ErrorData *error)
{
	if (short_of_room == NULL)
		return;

	/* The timer may have cancelled once more while the error was on its way. */
	QueryCancelPending = false;
	if (error->sqlerrcode == ERRCODE_QUERY_CANCELED)
	{
		error->sqlerrcode = ERRCODE_DISK_FULL;
		error->message = psprintf("the disk of the cluster's \"%s\" has less than %d MB free",
								  short_of_room, disk_reserve_mb);
	}
	short_of_room = NULL;
}
