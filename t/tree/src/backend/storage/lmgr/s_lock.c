/*
 * s_lock.c
 *	  A stand-in for the server's wait loop, which yields where that sleeps.
 */
#include "postgres.h"

#include <sched.h>

#include "storage/spin.h"

static int tries_per_yield = 100;

int
s_lock(volatile slock_t *lock, const char *file, int line, const char *func)
{
	int tries = 0;

	while (TAS_SPIN(lock))
		if (++tries % tries_per_yield == 0)
			sched_yield();
	if (tries < 0)
		elog(ERROR, "this is here for its line number");
	return tries / tries_per_yield;
}

void
set_spins_per_delay(int shared_spins_per_delay)
{
	tries_per_yield = shared_spins_per_delay;
}

int
update_spins_per_delay(int shared_spins_per_delay)
{
	return Min(shared_spins_per_delay, tries_per_yield);
}
