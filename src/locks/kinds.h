/*
 * kinds.h
 *	  The lock kinds in this build, and finding one by its name.
 */
#ifndef LOCKS_KINDS_H
#define LOCKS_KINDS_H

#include "locks/contender.h"

#define MAX_LOCK_KINDS 1024
#define KIND_SYMBOL(name) CppConcat(lock_kind_, name)

#define LOCK_KIND(name) extern const LockKind KIND_SYMBOL(name);
#include "locks/list.h"
LOCK_KIND(custom)
#undef LOCK_KIND

/* A lock as the user names it, such as "ttas/isb:min_sleep_us=100". */
typedef struct NamedLock
{
	const char *name; /* in its usual spelling */
	int kind_number; /* its place in lock_kinds */
	const LockKind *kind;
	const SpinDelay *delay;
	WaitPolicy policy;
} NamedLock;

/* Ends with NULL. */
extern const LockKind *const lock_kinds[];

extern const int lock_kind_count;

extern NamedLock find_lock(const char *text);
extern const char **lock_kind_names(void);

#endif /* LOCKS_KINDS_H */
