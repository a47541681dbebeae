/*
 * relay.c
 *	  Two workers that raise a counter strictly by turns.  It stands in for a
 *	  lock, and each of its operations passes one cache line between two CPUs.
 */
#include "postgres.h"

#include "locks/kinds.h"

/* A worker holds nothing while it awaits its turn, so it may leave at any time. */
static TIMED_FUNCTION uint32
relay_loop(Contender *me, uint32 budget)
{
	volatile Counter *counter = (Counter *) (me->cells + COUNTER_OFFSET(true));
	uint64 my_turn = me->waiter.number % 2;
	uint32 made = 0;

	while (made < budget && pg_atomic_read_u32(me->control) == me->control_seen)
	{
		uint64 count = counter->finished;

		if (count % 2 == my_turn)
		{
			counter->finished = count + 1;
			made++;
		}
	}
	return made;
}

static void
leave_alone(void *lock)
{
}

static void
ignore_spins(int spins_per_delay)
{
}

static int
no_spins(void)
{
	return 0;
}

const LockKind relay_kind = {
	.name = "relay",
	.traits = LOCK_COUNTS_ATOMICALLY,
	.init = leave_alone,
	.force_free = leave_alone,
	.set_spins = ignore_spins,
	.get_spins = no_spins,
	.loops = {{relay_loop, relay_loop}},
};
