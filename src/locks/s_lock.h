/*
 * s_lock.h
 *	  The server's own spinlock, patched or not.  Does my patch help?
 *
 * Ordering: acquire and release.
 */
#include "locks/parts/server_spinlock.h"

#define LOCK_DESCRIPTION "the server's own SpinLockAcquire and SpinLockRelease"
