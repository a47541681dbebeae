/*
 * trace_marks.h
 *	  What the extension tells the tracer or the simulator in trace/, which watch from outside.
 *
 * The server runs in an emulator, whose plugin sees its system calls.  A mark is the
 * call write(-1, &mark, MARK_MAGIC), which does nothing in any other server.
 * Every address in a mark is one of the server's.
 */
#ifndef COMMON_TRACE_MARKS_H
#define COMMON_TRACE_MARKS_H

#include <stdint.h>

#define MARK_MAGIC 0x7e57510c
#define MOST_TRACED_WORKERS 256
#define LONGEST_CACHE_LINE 128
#define MARK_NAME_SIZE 64
#define LWLOCK_VERBS 3

typedef enum MarkKind
{
	/* These give names to shared memory. */
	MARK_REGION, /* "name" is at "address", for "length" bytes */
	MARK_LOCK_BIT, /* in words "stride" apart in such a stretch, "mask" is the exclusive lock "name" */
	MARK_LWLOCK_BIT, /* "mask" is set in the state of an LWLock that is held exclusively */
	MARK_TRANCHE, /* the LWLock tranche "number" is called "name" */
	MARK_PAGE, /* "length" bytes, "stride" into the buffers, are block "number" of the relation "name" */

	/* From the workers. */
	MARK_ARRIVAL, /* of worker "number", out of "length", who thinks for "stride" ns; the simulator answers with a seed */
	MARK_WORKER, /* this process is worker "number"; instructions are watched from now on */
	MARK_SIDE, /* the steps that follow are of side "number" */
	MARK_STEP, /* trace the next call of the function at "address", for "purpose" */
	MARK_SIDE_END, /* from each worker, after its last step of the side; "number" is 1 if it drew random numbers */
	MARK_DEPARTURE, /* the worker has taken its last step, and needs no more watching */
	MARK_OPERATION, /* a simulated one has ended */

	/* For pgbench, whose steps are all that a backend does for one run of a script. */
	MARK_CLIENT, /* as MARK_WORKER, and trace this backend except in its reads and in the function at "address" */
	MARK_TURN /* from a third party: one client's step has ended, and the next is for "purpose" */
} MarkKind;

typedef enum StepPurpose
{
	STEP_WARM_UP, /* fills the model's caches, and is not counted */
	STEP_FIRST_HALF, /* the counted steps come in two halves, to show whether they vary */
	STEP_SECOND_HALF
} StepPurpose;

typedef struct Mark
{
	uint64_t kind;
	uint64_t number;
	uint64_t address;
	uint64_t length;
	uint64_t stride;
	uint64_t mask;
	uint64_t purpose;
	char name[MARK_NAME_SIZE];

	/* For MARK_WORKER: the functions that acquire an LWLock, and how far before its state its tranche lies. */
	uint64_t lwlock_verbs[LWLOCK_VERBS];
	uint64_t tranche_distance;

	/* The plugins' answers. */
	volatile uint64_t instructions; /* of a MARK_STEP, once the function has returned */
	volatile uint64_t is_simulated; /* for MARK_ARRIVAL; for MARK_OPERATION, whether it still is */
	volatile uint64_t seed;
} Mark;

#endif /* COMMON_TRACE_MARKS_H */
