/*
 * policy.h
 *	  Reading the numbers of a wait loop from a lock's name.
 */
#ifndef LOCKS_POLICY_H
#define LOCKS_POLICY_H

#include "locks/contender.h"

/*
 * "given" is such as "a=1:b=2", or NULL.  Returns it as it ends the lock's usual
 * name, with a colon before each number.
 */
extern const char *read_policy(const LockKind *kind, const char *given, WaitPolicy *policy);

#endif /* LOCKS_POLICY_H */
