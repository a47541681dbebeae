/*
 * server_spins.h
 *	  The server's adaptive spins_per_delay, which a patch may have removed.
 *
 * These are inline so that a kind which is linked with its own copy of s_lock.c
 * reaches that copy's value.
 */
#ifndef LOCKS_SERVER_SPINS_H
#define LOCKS_SERVER_SPINS_H

#include "storage/proc.h"
#include "storage/spin.h"

#include "build_facts.h"

#ifdef DEFAULT_SPINS_PER_DELAY
#define FIRST_SERVER_SPINS DEFAULT_SPINS_PER_DELAY
#else
#define FIRST_SERVER_SPINS FIRST_SPINS_PER_DELAY
#endif

#if HAVE_SPINS_PER_DELAY

/* Exiting processes fold their own values into this one. */
#define cluster_spins_per_delay() (ProcGlobal->spins_per_delay)
#define set_cluster_spins(spins) ((void) (ProcGlobal->spins_per_delay = (spins)))

static inline void
set_server_spins(int spins_per_delay)
{
	set_spins_per_delay(spins_per_delay);
}

/*
 * The server has no getter.  Its update function moves a value towards the
 * process's own, rounding down, so ours is the largest that it does not lower.
 */
static inline int
server_spins_per_delay(void)
{
	int kept = 0;
	int lowered = 1 << 24;

	while (lowered - kept > 1)
	{
		int middle = kept + (lowered - kept) / 2;

		if (update_spins_per_delay(middle) >= middle)
			kept = middle;
		else
			lowered = middle;
	}
	return kept;
}

#else

#define cluster_spins_per_delay() (-1)
#define set_cluster_spins(spins) ((void) (spins))

static inline void
set_server_spins(int spins_per_delay)
{
}

static inline int
server_spins_per_delay(void)
{
	return 0;
}

#endif

#endif /* LOCKS_SERVER_SPINS_H */
