/*
 * profile.h
 *	  A profile of a server's new processes, taken with perf.
 */
#ifndef SIDES_PROFILE_H
#define SIDES_PROFILE_H

#include "sides/session.h"
#include "support/child.h"

typedef struct Profile
{
	Child perf;
	const char *path;
} Profile;

/* Exits, saying what is missing, unless this server can be profiled. */
extern void check_can_profile(Session *session);

extern bool start_profile(Profile *profile, Session *session, int side);

/* Gives both in percent of all samples. */
extern bool finish_profile(Profile *profile, Shares *symbols, Shares *lock_callers);

/* The same from what "perf script -F ip,sym" prints. */
extern void count_stacks(char *script, Shares *symbols, Shares *lock_callers);

#endif /* SIDES_PROFILE_H */
