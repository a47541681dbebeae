/*
 * traits.h
 *	  What the harness must know about a lock.
 */
#ifndef LOCKS_TRAITS_H
#define LOCKS_TRAITS_H

/* Leaves room for the protected data in a 64-byte cache line. */
#define MAX_LOCK_SIZE 48

/* Waits through wait.h, so its name may end in "/delay". */
#define LOCK_TAKES_DELAY 0x001
#define LOCK_HAS_SHARED_MODE 0x002
/* Safe for spinlock_take(): a waiter that leaves strands nobody. */
#define LOCK_SERVES_CLIENTS 0x004
/* Waits in s_lock(), where only a release on the holder's behalf frees it. */
#define LOCK_WAITS_IN_S_LOCK 0x008
/* Has no fast path of its own to see; contended means that it slept. */
#define LOCK_HIDES_WAITS 0x010
/* No lock: the counter is raised by a fetch-add. */
#define LOCK_COUNTS_ATOMICALLY 0x020
/* No lock, and no write to shared memory. */
#define LOCK_WRITES_NOTHING 0x040
/* Listed, but this platform cannot run it. */
#define LOCK_UNAVAILABLE 0x080
/* Waits in LWLockAcquire(), and must never be forced. */
#define LOCK_WAITS_IN_LWLOCK 0x100
/* Has the wait loop of spin_loop.h, so its name may set all of policy_fields.h. */
#define LOCK_SLEEPS_BY_POLICY 0x200

#define LOCK_IS_NO_LOCK (LOCK_COUNTS_ATOMICALLY | LOCK_WRITES_NOTHING)

#endif /* LOCKS_TRAITS_H */
