/*
 * atomic.h
 *	  A fetch-add on the counter and no lock.  What is the hardware's ceiling?
 *
 * Ordering: none; the fetch-add is relaxed.
 */
#include "locks/parts/no_lock.h"

#define LOCK_DESCRIPTION "a fetch-add and no lock: the hardware's ceiling"
#define LOCK_TRAITS (LOCK_COUNTS_ATOMICALLY | LOCK_SERVES_CLIENTS)
