/*
 * tranche.c
 *	  The one LWLock tranche of this cluster.  Tranche IDs are never freed, and
 *	  PostgreSQL 19 has only 256.
 */
#include "postgres.h"

#include "storage/shmem.h"

#include "compat.h"
#include "locks/tranche.h"

#define TRANCHE_NAME "test_spinlock_contention"

/* Also makes the name known in this process. */
int
cluster_tranche(void)
{
	static int known = 0;
	bool found;
	int *shared;

	if (known != 0)
		return known;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	shared = ShmemInitStruct(TRANCHE_NAME " tranche", sizeof(int), &found);
	if (!found)
		*shared = 0;
	if (*shared == 0)
		*shared = new_tranche(TRANCHE_NAME);
	known = *shared;
	LWLockRelease(AddinShmemInitLock);

	name_tranche(known, TRANCHE_NAME);
	return known;
}
