/*
 * cluster_lock.c
 *	  The lock of one kind that all clients of the cluster share.  It is made on
 *	  first use, needs no preloading, and lasts until the server stops.
 */
#include "postgres.h"

#include "storage/lwlock.h"
#include "storage/shmem.h"

#include "take/cluster_lock.h"
#include "platform/settings.h"
#include "locks/work.h"

/* One speed serves all kinds, or its error would pass for their difference. */
static double
cluster_loops_per_us(void)
{
	bool found;
	double *speed = ShmemInitStruct(MODULE_NAME " speed", sizeof(double), &found);

	if (!found)
		*speed = measure_loops_per_us();
	return *speed;
}

static ClusterLock *
attach(const LockKind *kind)
{
	uint64 fresh[MAX_LOCK_SIZE / sizeof(uint64)] = {0};
	ClusterLock *shared;
	double loops_per_us;
	bool found;

	/* This may take AddinShmemInitLock itself. */
	kind->init(fresh);

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	loops_per_us = cluster_loops_per_us();
	shared = (ClusterLock *) WHOLE_LINES(
		ShmemInitStruct(psprintf(MODULE_NAME " %s", kind->name),
						sizeof(ClusterLock) + CACHE_LINE - PG_CACHE_LINE_SIZE, &found));
	if (!found)
	{
		memset(shared, 0, sizeof(ClusterLock));
		memcpy(shared->cell, fresh, sizeof(fresh));
		pg_atomic_init_u32(&shared->control, 0);
		pg_atomic_init_u32(&shared->mendings, 0);
		pg_atomic_init_u64(&shared->stand_back_until, 0);
		pg_atomic_init_u64(&shared->count_at_reset, 0);
		shared->loops_per_us = loops_per_us;
	}
	LWLockRelease(AddinShmemInitLock);
	return shared;
}

ClusterLock *
find_cluster_lock(const NamedLock *lock)
{
	static ClusterLock *attached[MAX_LOCK_KINDS];

	if (!(lock->kind->traits & LOCK_SERVES_CLIENTS))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("lock kind \"%s\" cannot be shared between clients", lock->kind->name),
			errdetail(
				"It must protect the counter, and a waiter must be able to leave without stranding others."));
	if (attached[lock->kind_number] == NULL)
		attached[lock->kind_number] = attach(lock->kind);
	return attached[lock->kind_number];
}

void
check_cluster_lock(ClusterLock *shared, const char *name)
{
	if (pg_atomic_read_u32(&shared->control) & CLUSTER_LOCK_STUCK)
		ereport(
			ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
			errmsg("the cluster's \"%s\" lock was stuck, and its count is void", name),
			errdetail("A client was stopped while it held the lock."),
			errhint(
				"Let that client continue, then run SELECT spinlock_taken('%s', reset => true).",
				name));
}

/*
 * A reset only moves the origin, so it needs no lock and loses no update.  It
 * returns the count until then, or -1 if that was void.
 */
int64
cluster_lock_count(const NamedLock *lock, bool reset)
{
	ClusterLock *shared = find_cluster_lock(lock);
	uint64 origin = pg_atomic_read_u64(&shared->count_at_reset);
	uint64 count;

	if (!reset)
		check_cluster_lock(shared, lock->kind->name);
	do
	{
		pg_read_barrier();
		count = ((volatile Counter *) (shared->cell + COUNTER_OFFSET(true)))->finished +
			((volatile Counter *) (shared->cell + COUNTER_OFFSET(false)))->finished;
	} while (reset && !pg_atomic_compare_exchange_u64(&shared->count_at_reset, &origin, count));

	if (!reset || !(pg_atomic_read_u32(&shared->control) & CLUSTER_LOCK_STUCK))
		return (int64) (count - origin);
	pg_atomic_fetch_add_u32(&shared->mendings, 1);
	pg_atomic_fetch_and_u32(&shared->control, ~CLUSTER_LOCK_STUCK);
	return -1;
}
