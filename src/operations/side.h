/*
 * side.h
 *	  One of the things being compared: a lock or a path under a workload.
 */
#ifndef OPERATIONS_SIDE_H
#define OPERATIONS_SIDE_H

#include "locks/kinds.h"

typedef struct Side
{
	const char *name; /* in its usual spelling */
	const struct Operation *operation;
	Workload workload;
	NamedLock lock; /* if it is a lock */
	const struct ServerPath *path; /* if it is a path */
	const char *argument; /* what follows the colon in a path's name, or NULL */
} Side;

/* For a name that a user gave.  Refuses whatever cannot run here. */
extern Side choose_side(const char *name, const Workload *workload);

/* For a name that choose_side() has accepted, or for RELAY_NAME. */
extern Side side_named(const char *name, const Workload *workload);

/* See relay.c. */
#define RELAY_NAME "relay"

#endif /* OPERATIONS_SIDE_H */
