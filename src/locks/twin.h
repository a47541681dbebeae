/*
 * twin.h
 *	  A second compiled copy of s_lock.  Can the harness be trusted here?  Any
 *	  difference between the two is bias from code layout.
 *
 * Ordering: acquire and release.
 */
#include "locks/parts/server_spinlock.h"

#define LOCK_DESCRIPTION "a second copy of s_lock: the control for layout bias"
