/*
 * tracer.c
 *	  Counts the calls that a path's steps make of some of a server's functions.
 *
 * tracing.py links this into a server whose changed files it has compiled with
 * -finstrument-functions.  Each worker appends its counts to a file in the data
 * directory as it exits: the calls, the function's address, the address at which its
 * program or library begins, and that file's name.
 */
#include "postgres.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "tcop/tcopprot.h"

/* Far more than the functions that one path runs. */
#define SLOTS 65521

#define HOOK __attribute__((visibility("default"), no_instrument_function))

typedef struct Calls
{
	void *function;
	long count;
} Calls;

static Calls calls[SLOTS];

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names. */
extern HOOK void __cyg_profile_func_enter(void *function, void *call_site);

/* A worker has a query string only while it runs a path's steps. */
void
__cyg_profile_func_enter(void *function, void *call_site)
{
	size_t slot = (uintptr_t) function % SLOTS;

	if (debug_query_string == NULL || MyBgworkerEntry == NULL)
		return;
	while (calls[slot].function != function && calls[slot].function != NULL)
		slot = (slot + 1) % SLOTS;
	calls[slot].function = function;
	calls[slot].count++;
}

extern HOOK void __cyg_profile_func_exit(void *function, void *call_site);

void
__cyg_profile_func_exit(void *function, void *call_site)
{
}
/* NOLINTEND(bugprone-reserved-identifier) */

static __attribute__((destructor)) void
write_calls(void)
{
	int file =
		MyBgworkerEntry != NULL ? open("calls.txt", O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;

	for (const Calls *each = calls; file >= 0 && each < calls + SLOTS; each++)
	{
		Dl_info place;

		if (each->function != NULL && dladdr(each->function, &place) != 0)
			dprintf(file, "%ld %p %p %s\n", each->count, each->function, place.dli_fbase,
					place.dli_fname);
	}
}
