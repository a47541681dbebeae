/*
 * alone.h
 *	  Runs an operation in the calling backend, with no workers.
 */
#ifndef LEADER_ALONE_H
#define LEADER_ALONE_H

#include "operations/side.h"

/* Commits the caller's transaction, so it is only for a procedure that was called on its own. */
extern void run_alone(const Side *side, int operations, int batches);

#endif /* LEADER_ALONE_H */
