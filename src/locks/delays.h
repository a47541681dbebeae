/*
 * delays.h
 *	  The instructions that a waiter may run between two looks at the lock.
 */
#ifndef LOCKS_DELAYS_H
#define LOCKS_DELAYS_H

#include "locks/wait.h"

typedef struct SpinDelay
{
	const char *name;
	void (*spin)(SpinWait *wait); /* NULL on another architecture */
	bool (*cpu_has_it)(void); /* NULL if every CPU does */
} SpinDelay;

/* Ends with a NULL name; the first is the default. */
extern const SpinDelay spin_delays[];

extern bool delay_is_available(const SpinDelay *delay);
extern double delay_cost_ns(const SpinDelay *delay);

#endif /* LOCKS_DELAYS_H */
