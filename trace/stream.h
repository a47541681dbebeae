/*
 * stream.h
 *	  What a plugin writes and the model reads.
 *
 * All processes write to one pipe.  Only the worker whose turn it is runs, and it has
 * written everything before it passes the turn on, so the stream has the accesses in
 * their true order.  Each entry is a Record, and some are followed by more bytes.
 *
 * Processes map shared memory and libraries at different addresses.  So the stream has
 * "places" in their stead: the file's number in the high bits, and an offset in it.
 */
#ifndef TRACE_STREAM_H
#define TRACE_STREAM_H

#include <stdbool.h>

#include "common/trace_marks.h"

#define OFFSET_BITS 40
#define file_of(place) ((place) >> OFFSET_BITS)
#define offset_of(place) ((place) & ((UINT64_C(1) << OFFSET_BITS) - 1))

/* An instruction, and the calls that led to it, innermost first. */
#define SITE_DEPTH 4

typedef struct Site
{
	uint64_t code[SITE_DEPTH];
} Site;

typedef enum RecordKind
{
	RECORD_MARK, /* a Mark follows, whose "address" is a place */
	RECORD_FILE, /* "place" is the start of a file of code, and its path follows in "size" bytes */
	RECORD_ACCESS,
	RECORD_STEP_END, /* with the step's "work" */
	RECORD_PART, /* of a client's step, with its "work" */
	RECORD_BLOCK, /* "size" bytes of code at "place", with their "work" in one worker's counted steps */

	/* From the simulator.  The last two have a "place", a "site" and a "tranche" as an access does. */
	RECORD_RUN, /* a Run follows */
	RECORD_DELAY, /* a line has cost "value" millionths of all CPUs' time, "time" of them in sleeps */
	RECORD_HANG /* a CPU waits at this place for ever */
} RecordKind;

#define ACCESS_WRITES 1
#define ACCESS_IS_ATOMIC 2
#define ACCESS_TAKES_LWLOCK 4
#define FROM_A_CLIENT 8 /* which does not know whether its step counts, or which worker it is */

/* What some code has done.  The names are those of the result's keys. */
#define FOR_EACH_WORK(DO) DO(instructions) DO(atomics) DO(fences)

typedef struct Work
{
#define AS_FIELD(name) uint64_t name;
	FOR_EACH_WORK(AS_FIELD)
#undef AS_FIELD
} Work;

typedef struct Record
{
	uint8_t kind;
	uint8_t flags;
	uint16_t worker;
	uint16_t size;
	uint16_t tranche; /* with ACCESS_TAKES_LWLOCK */
	uint64_t place;
	union
	{
		Work work;
		struct
		{
			uint64_t value; /* after a write of up to 8 bytes */
			uint64_t time; /* the instructions that the step had run before */
			Site site;
		};
	};
} Record;

/* What happened on one simulated machine.  The names are those of the result's keys. */
#define FOR_EACH_EVENT(DO) DO(failed_swaps) DO(spins) DO(sleeps)

typedef struct Run
{
	char machine[48];
	double nanoseconds;
	uint64_t operations;
#define AS_FIELD(name) uint64_t name;
	FOR_EACH_EVENT(AS_FIELD)
#undef AS_FIELD
} Run;

static inline void
add_work(Work *sum, const Work *more, uint64_t times)
{
#define ADD_FIELD(name) sum->name += times * more->name;
	FOR_EACH_WORK(ADD_FIELD)
#undef ADD_FIELD
}

#endif /* TRACE_STREAM_H */
