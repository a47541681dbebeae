/*
 * list.h
 *	  The paths.  Each line stands for a DEFINE_PATH in one of this folder's
 *	  files.
 */
PATH(buffer_shared)
PATH(buffer_exclusive)
PATH(buffer_resident)
PATH(buffer_pins)
PATH(buffer_evict)
PATH(buffer_extend)
PATH(wal_insert)
PATH(wal_flush)
PATH(lock_weak)
PATH(lock_weak_many)
PATH(lock_strong)
PATH(lock_queue)
PATH(snapshot)
PATH(snapshot_commits)
PATH(xact_commit)
PATH(xact_status)
PATH(multixact)
PATH(invalidation)
PATH(stat_statements)
PATH(sql_select)
PATH(sql_insert)
PATH(sql_update)
PATH(sql)
