/*
 * cluster_lock.h
 *	  The lock of one kind that all clients of the cluster share.
 */
#ifndef TAKE_CLUSTER_LOCK_H
#define TAKE_CLUSTER_LOCK_H

#include "locks/kinds.h"

/* These come out of the server's spare shared memory, which is small. */
#define MAX_CLUSTER_CACHE_LINES 4

/* In "control"; the lower bits count the waiters that have starved. */
#define CLUSTER_LOCK_STUCK (UINT32_C(1) << 31)

/*
 * The first client to use it fills it in under AddinShmemInitLock.  After that
 * any client may write the atomics, and "cell" is for whoever holds the lock.
 */
typedef struct ClusterLock
{
	char cell[CELL_SIZE(MAX_CLUSTER_CACHE_LINES)];
	pg_atomic_uint32 control;
	pg_atomic_uint32 mendings; /* resets of a stuck lock */
	pg_atomic_uint64 stand_back_until;
	pg_atomic_uint64 count_at_reset;
	double loops_per_us;
} ClusterLock;

extern ClusterLock *find_cluster_lock(const NamedLock *lock);
extern void check_cluster_lock(ClusterLock *shared, const char *name);
extern int64 cluster_lock_count(const NamedLock *lock, bool reset);

#endif /* TAKE_CLUSTER_LOCK_H */
