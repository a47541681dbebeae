/*
 * server_spinlock.h
 *	  SpinLockAcquire and SpinLockRelease as the server's headers define them.
 *	  Ordering: acquire and release.
 *
 * SpinLockAcquire calls s_lock() only when its first attempt fails.  Diverting
 * that call shows the harness each wait, and leaves the code under test whole.
 * The call may lie in an inline function, so nothing may have included
 * storage/spin.h before this file does.
 *
 * A patched SpinLockAcquire may wait in some other way.  Then every acquisition
 * has to pass for a possible wait, as with an LWLock.
 */
#include "build_facts.h"
#include "locks/contract.h"

#define LOCK_TRAITS \
	(LOCK_WAITS_IN_S_LOCK | LOCK_SERVES_CLIENTS | (HAVE_S_LOCK_CALL ? 0 : LOCK_HIDES_WAITS))

#if HAVE_S_LOCK_CALL
#define DIVERSION_FOR(kind) CppConcat(diverted_s_lock_, kind)
#define s_lock(...) DIVERSION_FOR(LOCK_NAME)(__VA_ARGS__)
#endif

#include "storage/spin.h"

struct Lock
{
	slock_t word;
};

static inline void
lock_init(Lock *lock)
{
	SpinLockInit(&lock->word);
}

static ALWAYS_INLINE void
lock_release(Lock *lock, LockWaiter *me, bool shared)
{
	SpinLockRelease(&lock->word);
}

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	if (HAVE_S_LOCK_CALL)
		SpinLockAcquire(&lock->word);
	else
		lock_contended(lock, me, shared);
}

#if HAVE_S_LOCK_CALL
#undef s_lock
extern int s_lock(volatile slock_t *lock, const char *file, int line, const char *func);

/* The server's header has declared this, believing it to be s_lock(). */
int
DIVERSION_FOR(LOCK_NAME)(volatile slock_t *lock, const char *file, int line, const char *func)
{
	lock_contended((Lock *) unvolatize(slock_t *, lock), running_waiter, false);
	return 0;
}
#endif

#include "locks/server_spins.h"

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	if (me->spins_fixed)
		set_server_spins(me->spins_per_delay);
#if HAVE_S_LOCK_CALL
	return s_lock(&lock->word, __FILE__, __LINE__, __func__);
#else
	SpinLockAcquire(&lock->word);
	return 0;
#endif
}
