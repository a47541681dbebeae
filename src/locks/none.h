/*
 * none.h
 *	  No lock and no shared write.  What do the harness and the work cost?
 *
 * Ordering: none.
 */
#include "locks/parts/no_lock.h"

#define LOCK_DESCRIPTION "no lock and no shared write: the harness's floor"
#define LOCK_TRAITS LOCK_WRITES_NOTHING
