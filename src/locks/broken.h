/*
 * broken.h
 *	  Lets everyone in.  Would the harness catch a lock that fails?
 *
 * Ordering: none.
 */
#include "locks/parts/no_lock.h"

#define LOCK_DESCRIPTION "excludes nobody, and must be caught"
#define LOCK_TRAITS 0
