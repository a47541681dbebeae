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

/* A lock as the user names it, such as "ttas/isb". */
typedef struct NamedLock
{
	const char *name; /* in its usual spelling */
	int kind_number; /* indexes lock_kinds */
	const LockKind *kind;
	const SpinDelay *delay;
} NamedLock;

/* Ends with NULL. */
extern const LockKind *const lock_kinds[];

extern NamedLock find_lock(const char *text);

#endif /* LOCKS_KINDS_H */
