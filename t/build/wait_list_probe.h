/*
 * wait_list_probe.h
 *	  A custom lock for wait_list.pl: the kind lwlock, over an LWLock that is
 *	  nothing but the spinlock of its wait list.  A real one holds that too
 *	  briefly for a test to stop a worker there.  If a fixed spins_per_delay
 *	  has moved, it has the run fail as if a reader had seen a half-done write.
 */
#include "storage/lwlock.h"

#include "locks/contract.h"
#include "locks/server_spins.h"

static inline void
check_fixed_spins(void)
{
	if (running_waiter->spins_fixed && server_spins_per_delay() != running_waiter->spins_per_delay)
		((Contender *) running_waiter)->torn_reads++;
}

static inline bool
lock_wait_list(LWLock *lock)
{
	SpinDelayStatus delay;

	check_fixed_spins();
	init_local_spin_delay(&delay);
	while (pg_atomic_exchange_u32(&lock->state, 1) != 0)
		perform_spin_delay(&delay);
	finish_spin_delay(&delay);
	return true;
}

/* A real release may wait for the list too, and learn from that. */
static inline void
unlock_wait_list(LWLock *lock)
{
	SpinDelayStatus delay;

	check_fixed_spins();
	init_local_spin_delay(&delay);
	finish_spin_delay(&delay);
	pg_atomic_exchange_u32(&lock->state, 0);
}

#define LWLockInitialize(lock, tranche) pg_atomic_init_u32(&(lock)->state, 0)
#define LWLockAcquire(lock, mode) lock_wait_list(lock)
#define LWLockRelease(lock) unlock_wait_list(lock)

#include "locks/lwlock.h"
