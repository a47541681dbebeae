/*
 * precautions.h
 *	  What the calling backend does round every run of paths, with workers or without.
 */
#ifndef LEADER_PRECAUTIONS_H
#define LEADER_PRECAUTIONS_H

#include "operations/side.h"

/*
 * Calls run(argument).  If that fails, it must first have seen to it that nobody holds
 * a pin or a lock on what the paths made, or else have called leave_scratch_in_place().
 */
extern void run_with_precautions(const Side *sides, int side_count, void (*run)(void *),
								 void *argument);
extern void leave_scratch_in_place(void);

#endif /* LEADER_PRECAUTIONS_H */
