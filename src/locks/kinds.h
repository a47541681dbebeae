/*
 * kinds.h
 *	  The lock kinds in this build, and finding one by its name.
 */
#ifndef LOCKS_KINDS_H
#define LOCKS_KINDS_H

#include "worker/contender.h"

#define MAX_LOCK_KINDS 64
#define KIND_SYMBOL(name) CppConcat(lock_kind_, name)

#define LOCK_KIND(name) extern const LockKind KIND_SYMBOL(name);
#include "locks/list.h"
LOCK_KIND(custom)
#undef LOCK_KIND

/* A lock as the user names it, such as "ttas/isb:min_sleep_us=100". */
typedef struct NamedLock
{
	const char *name; /* in its usual spelling */
	int kind_number; /* for numbered_kind() */
	const LockKind *kind;
	const SpinDelay *delay;
	WaitPolicy policy;
} NamedLock;

/* Ends with NULL. */
extern const LockKind *const lock_kinds[];

extern const int lock_kind_count;

/* This has no name that a user could give; see worker/relay.c. */
extern const LockKind relay_kind;

extern NamedLock find_lock(const char *text);
extern NamedLock relay_lock(void);
extern const LockKind *numbered_kind(int number);

#endif /* LOCKS_KINDS_H */
