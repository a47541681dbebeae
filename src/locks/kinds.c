/*
 * kinds.c
 *	  The lock kinds in this build, and finding one by its name.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "build_facts.h"
#include "locks/kinds.h"
#include "locks/policy.h"
#include "platform/checks.h"

/* tools/patch adds LOCK_COPIES: a tree's own lock code, compiled with the timed loop. */
#ifndef LOCK_COPIES
#define LOCK_COPIES
#endif
#define LOCK_KIND(name) extern const LockKind KIND_SYMBOL(name);
LOCK_COPIES
#undef LOCK_KIND

#define LOCK_KIND(name) &KIND_SYMBOL(name),

/* clang-format off */
const LockKind *const lock_kinds[] = {
#include "locks/list.h"
#ifdef CUSTOM_LOCK_HEADER
	LOCK_KIND(custom)
#endif
	LOCK_COPIES
	NULL};
/* clang-format on */

const int lock_kind_count = lengthof(lock_kinds) - 1;

_Static_assert(lengthof(lock_kinds) <= MAX_LOCK_KINDS, "too many lock kinds");

/* Returns a list that ends with NULL. */
const char **
lock_kind_names(void)
{
	const char **names = palloc0(lengthof(lock_kinds) * sizeof(char *));

	for (int i = 0; lock_kinds[i] != NULL; i++)
		names[i] = lock_kinds[i]->name;
	return names;
}

/*
 * A copy comes in several code layouts, which follow each other in the list under
 * one name.  NAME#N asks for the N-th of them, counted from 0.
 */
static int
find_kind(const char *text)
{
	const char *const *names = lock_kind_names();
	const char *layout = strchr(text, '#');
	int first = choose_name("lock kind", pnstrdup(text, strcspn(text, "#")), names);
	int number = first;

	if (layout != NULL)
	{
		int layouts = 1;

		while (names[first + layouts] != NULL && strcmp(names[first + layouts], names[first]) == 0)
			layouts++;
		check_range("the layout", pg_strtoint32(layout + 1), 0, layouts - 1);
		number += pg_strtoint32(layout + 1);
	}
	if (lock_kinds[number]->lacks() != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("lock kind \"%s\" is not available: %s", names[number],
					   lock_kinds[number]->lacks()));
	return number;
}

static const SpinDelay *
find_delay(const LockKind *kind, const char *text)
{
	const char *names[16] = {0};
	const SpinDelay *delay;

	if (!(kind->traits & LOCK_TAKES_DELAY))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("lock kind \"%s\" takes no spin delay", kind->name),
				errdetail("It has no wait loop, or waits inside the server."),
				errhint("Name the delay with a kind such as ttas."));

	for (size_t i = 0; i < lengthof(names) - 1 && spin_delays[i].name != NULL; i++)
		names[i] = spin_delays[i].name;
	delay = &spin_delays[choose_name("spin delay", text, names)];
	if (!delay_is_available(delay))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("spin delay \"%s\" is not available on this CPU", delay->name),
				errhint("spinlock_delays() shows which are."));
	return delay;
}

/* Reads KIND[/DELAY][:NAME=NUMBER]... */
NamedLock
find_lock(const char *whole_name)
{
	const char *colon = strchr(whole_name, ':');
	const char *text = pnstrdup(whole_name, strcspn(whole_name, ":"));
	const char *slash = strchr(text, '/');
	const char *layout = text + strcspn(text, "#");
	NamedLock lock;

	lock.kind_number = find_kind(slash ? pnstrdup(text, slash - text) : text);
	lock.kind = lock_kinds[lock.kind_number];
	lock.delay = slash ? find_delay(lock.kind, slash + 1) : &spin_delays[0];
	lock.name = psprintf("%s%s%s%s%s", lock.kind->name, pnstrdup(layout, strcspn(layout, "/")),
						 slash ? "/" : "", slash ? lock.delay->name : "",
						 read_policy(lock.kind, colon ? colon + 1 : NULL, &lock.policy));
	return lock;
}
