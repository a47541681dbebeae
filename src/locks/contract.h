/*
 * contract.h
 *	  What a lock's header provides, and what it may use.
 *
 * Each header is compiled into its own copy of the timed loop, so all use the
 * same names.  A header defines:
 *
 *	LOCK_DESCRIPTION	a line for spinlock_kinds()
 *	LOCK_TRAITS			some of the LOCK_* bits below
 *	LOCK_LACKS			optional: NULL, or text that says why it cannot run here
 *	LOCK_POLICY			optional: defaults for policy_fields.h, as "a=1:b=2"
 *	struct Lock			at most MAX_LOCK_SIZE bytes, with no pointers: processes
 *						map it at different addresses
 *	lock_init			makes it free; the memory is already zeroed
 *	lock_acquire		the inline fast path.  If that fails it calls
 *						lock_contended(), and holds the lock when that returns.
 *	lock_wait			the slow path, which the harness counts, times and keeps
 *						out of line.  Returns how often it gave up the CPU.
 *	lock_release
 *
 * Ordering: no access made under the lock may be seen before the acquisition
 * (acquire) or after the release (release).  More is allowed, but is then
 * part of what is measured, so the header says so.
 *
 * None of these may allocate, raise an error or check for interrupts, and
 * every loop that waits must do so through wait.h.  That is the way out of an
 * aborted run: the process may exit there, and the lock is then thrown away.
 */
#ifndef LOCKS_CONTRACT_H
#define LOCKS_CONTRACT_H

#include "locks/traits.h"
#include "locks/wait.h"

typedef struct Lock Lock;

/* "shared" is always false for a lock without LOCK_HAS_SHARED_MODE. */
static inline void lock_init(Lock *lock);
static ALWAYS_INLINE void lock_acquire(Lock *lock, LockWaiter *me, bool shared);
static ALWAYS_INLINE int lock_wait(Lock *lock, LockWaiter *me, bool shared);
static ALWAYS_INLINE void lock_release(Lock *lock, LockWaiter *me, bool shared);

/* Provided by the harness. */
static ALWAYS_INLINE void lock_contended(Lock *lock, LockWaiter *me, bool shared)
	pg_attribute_unused();

#endif /* LOCKS_CONTRACT_H */
