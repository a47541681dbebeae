/*
 * lock_manager.c
 *	  Paths through the manager of heavyweight locks.  It does not mind that the
 *	  relations do not exist.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/lock.h"

#include "operations/path.h"

/*
 * More than the fast path holds at the default settings.  It is a fixed number
 * so that a patch which resizes the fast path still does the same work.
 */
#define MANY_LOCKS 160

/* Returns how many of our locks on scratch relations are in the fast path, or are not. */
static int
count_held_locks(bool in_fast_path)
{
	LockData *all = GetLockStatusData();
	int count = 0;

	for (const LockInstanceData *lock = all->locks; lock < all->locks + all->nelements; lock++)
		count += lock->pid == MyProcPid && lock->locktag.locktag_field2 >= FIRST_SCRATCH_OID &&
			lock->fastpath == in_fast_path;
	return count;
}

static void
take_weak_lock(PathWorker *me)
{
	LockRelationOid(FIRST_SCRATCH_OID, AccessShareLock);
	UnlockRelationOid(FIRST_SCRATCH_OID, AccessShareLock);
}

static void
check_released(Oid relation, LOCKMODE mode)
{
	LOCKTAG tag;

	SET_LOCKTAG_RELATION(tag, MyDatabaseId, relation);
	require_result(LockAcquire(&tag, mode, false, false) == LOCKACQUIRE_OK,
				   "kept a lock that had been released");
	(void) LockRelease(&tag, mode, false);
}

static void
check_weak_lock_released(PathWorker *me)
{
	check_released(FIRST_SCRATCH_OID, AccessShareLock);
}

static bool
uses_fast_path(PathWorker *me)
{
	/* Looking at all locks stops the other workers, so only one does. */
	if (me->number > 0)
		return true;
	LockRelationOid(FIRST_SCRATCH_OID, AccessShareLock);
	return count_held_locks(true) == 1;
}

DEFINE_PATH(lock_weak,
			.stresses = "takes and releases a weak lock on one relation, in the fast path",
			.stands_for = "every query on a table", .source_files = "lock lmgr proc",
			.step = take_weak_lock, .leave = check_weak_lock_released,
			.proof = "pg_locks shows such a lock in the fast path", .prove = uses_fast_path);

static void
lock_many(void)
{
	for (Oid relation = FIRST_SCRATCH_OID; relation < FIRST_SCRATCH_OID + MANY_LOCKS; relation++)
		LockRelationOid(relation, AccessShareLock);
}

static void
take_many_weak_locks(PathWorker *me)
{
	lock_many();
	for (Oid relation = FIRST_SCRATCH_OID; relation < FIRST_SCRATCH_OID + MANY_LOCKS; relation++)
		UnlockRelationOid(relation, AccessShareLock);
}

static bool
exceeds_fast_path(PathWorker *me)
{
	if (me->number > 0)
		return true;
	lock_many();
	return count_held_locks(false) > 0;
}

DEFINE_PATH(
	lock_weak_many,
	.stresses = "holds weak locks on 160 relations, beyond the fast path, and releases them",
	.stands_for = "queries on tables with many partitions or indexes",
	.source_files = "lock lmgr dynahash lwlock", .step = take_many_weak_locks,
	.leave = check_weak_lock_released,
	.proof = "pg_locks shows some of such locks outside the fast path", .prove = exceeds_fast_path);

/* AccessExclusiveLock would be written to WAL, for standbys. */
static void
take_strong_lock(PathWorker *me)
{
	LockRelationOid(FIRST_SCRATCH_OID + me->number, ExclusiveLock);
	UnlockRelationOid(FIRST_SCRATCH_OID + me->number, ExclusiveLock);
}

static void
check_strong_lock_released(PathWorker *me)
{
	check_released(FIRST_SCRATCH_OID + me->number, ExclusiveLock);
}

/* A strong lock must move any weak one on its relation into the shared table. */
static bool
empties_fast_path(PathWorker *me)
{
	if (me->number > 0)
		return true;
	LockRelationOid(FIRST_SCRATCH_OID, AccessShareLock);
	take_strong_lock(me);
	return count_held_locks(true) == 0 && count_held_locks(false) == 1;
}

DEFINE_PATH(lock_strong,
			.stresses = "takes and releases a strong lock on a relation of the worker's own",
			.stands_for = "DDL, TRUNCATE and temporary tables", .source_files = "lock proc",
			.harm = "slows other sessions' locks", .step = take_strong_lock,
			.leave = check_strong_lock_released,
			.proof = "pg_locks shows that such a lock moves a weak one out of the fast path",
			.prove = empties_fast_path);

/* Whoever holds the lock may write these. */
typedef struct Queue
{
	volatile int holder; /* the worker's number, from 1 */
	volatile bool saw_waiters;
} Queue;

static void
queue_for_lock(PathWorker *me)
{
	Queue *queue = me->shared;
	LOCKTAG tag;

	/* SQL's advisory locks have 1 or 2 in the last field. */
	SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, FIRST_SCRATCH_OID, 0, 3);
	require_result(LockAcquire(&tag, ExclusiveLock, false, false) == LOCKACQUIRE_OK,
				   "kept a lock that had been released");
	require_result(queue->holder == 0, "granted an exclusive lock twice");
	queue->holder = me->number + 1;
	if (!queue->saw_waiters && me->workers > 1)
		queue->saw_waiters = LockHasWaiters(&tag, ExclusiveLock, false);
	require_result(queue->holder == me->number + 1, "granted an exclusive lock twice");
	queue->holder = 0;
	(void) LockRelease(&tag, ExclusiveLock, false);
}

static bool
workers_queued(PathWorker *me)
{
	return me->workers == 1 || ((Queue *) me->shared)->saw_waiters;
}

DEFINE_PATH(lock_queue, .stresses = "queues for one exclusive lock, and releases it",
			.stands_for = "updates of one hot row, and advisory locks",
			.source_files = "lock proc deadlock", .shared_size = sizeof(Queue),
			.step = queue_for_lock,
			.proof = "no holder meets another, and with several workers the lock has waiters",
			.prove = workers_queued);
