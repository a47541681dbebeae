/*
 * start_up_probe.h
 *	  A custom lock for start_up.pl.  Until all workers are at work it learns a
 *	  spins_per_delay that nothing else would.  If that outlives the start-up,
 *	  it has the run fail as if a reader had seen a half-done write.
 */
#include "locks/parts/slock_word.h"
#include "locks/server_spins.h"

#define LOCK_DESCRIPTION "a probe for what is learnt during start-up"
#define LOCK_TRAITS LOCK_TAKES_DELAY

#define LEARNT_IN_START_UP 7

static ALWAYS_INLINE void
lock_acquire(Lock *lock, LockWaiter *me, bool shared)
{
	Contender *contender = (Contender *) me;

	if (CONTROL_PHASE(contender->control_seen) == PHASE_GATHER)
	{
		me->spins_per_delay = LEARNT_IN_START_UP;
		set_spins_per_delay(LEARNT_IN_START_UP);
	}
	else if (me->spins_per_delay == LEARNT_IN_START_UP ||
			 server_spins_per_delay() == LEARNT_IN_START_UP)
		contender->torn_reads++;

	if (TAS(&lock->word))
		lock_contended(lock, me, shared);
}

static ALWAYS_INLINE int
lock_wait(Lock *lock, LockWaiter *me, bool shared)
{
	SpinWait wait = spin_begin(me, yield_cpu);

	while (TAS(&lock->word))
		spin_once(&wait);
	return wait.sleeps;
}
