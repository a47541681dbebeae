/*
 * tracer.h
 *	  Speaking to the tracer or the simulator, if the server runs under one.
 */
#ifndef PLATFORM_TRACER_H
#define PLATFORM_TRACER_H

#include <unistd.h>

#include "pgstat.h"
#include "storage/lwlock.h"

#include "common/trace_marks.h"

#define address_for_tracer(pointer) ((uint64) (uintptr_t) (pointer))

static inline void
send_mark(Mark *mark)
{
	/* The compiler must not take this for the size of a buffer that is too small. */
	volatile size_t magic = MARK_MAGIC;
	ssize_t fails pg_attribute_unused() = write(-1, mark, magic);
}

static inline void
send_named(Mark mark, const char *name)
{
	strlcpy(mark.name, name, sizeof(mark.name));
	send_mark(&mark);
}

static inline void
start_being_traced(MarkKind role, int number)
{
	send_mark(&(Mark){
		role,
		number,
		.address = role == MARK_CLIENT ? address_for_tracer(pgstat_report_stat) : 0,
		.lwlock_verbs = {address_for_tracer(LWLockAcquire),
						 address_for_tracer(LWLockConditionalAcquire),
						 address_for_tracer(LWLockAcquireOrWait)},
		.tranche_distance = offsetof(LWLock, state) - offsetof(LWLock, tranche),
	});
}

#endif /* PLATFORM_TRACER_H */
