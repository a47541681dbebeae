/*
 * targets.h
 *	  What our plugins must know of each kind of CPU.
 */
#ifndef TRACE_TARGETS_H
#define TRACE_TARGETS_H

#include <stddef.h>
#include <stdint.h>

/* What an instruction is; it may be several of these. */
typedef enum Trait
{
	IS_ATOMIC =
		1, /* reads and writes memory as one; of a pair such as lwarx and stwcx., the second */
	IS_FENCE = 2, /* exists only to order accesses */
	IS_CALL = 4,
	IS_RETURN = 8,
	IS_REPEATED = 16, /* the emulator runs it anew for each element, as with "rep stos" */
	IS_ATTEMPT = 32, /* a compare-and-swap, or the first of such a pair: it may come to nothing */
	IS_PAUSE = 64, /* delays a loop that waits */
	IS_LOCAL = 128 /* one of the commonest accesses to the stack, which need no watching */
} Trait;

/* The system calls that matter to a plugin. */
typedef enum CallKind
{
	CALL_OTHER,
	CALL_MMAP,
	CALL_MUNMAP,
	CALL_SEND, /* these two are what the C library makes of send() and recv() */
	CALL_RECEIVE,
	CALL_CLOCK_GETTIME,
	CALL_GETTIMEOFDAY,
	CALL_SETITIMER,
	CALL_NANOSLEEP,
	CALL_CLOCK_NANOSLEEP,
	CALL_SELECT,
	CALL_PSELECT,
	CALL_FUTEX,
	CALL_EPOLL_WAIT,
	CALL_EPOLL_PWAIT,
	CALL_KILL,
	CALL_KINDS
} CallKind;

typedef struct Target
{
	const char *name; /* as QEMU has it */
	int (*classify)(const uint8_t *bytes, size_t size);
	int line_size;
	int calls[CALL_KINDS]; /* their numbers, or -1 */
} Target;

/* Returns NULL if we do not know that CPU. */
extern const Target *find_target(const char *name);
extern CallKind kind_of_call(const Target *cpu, int64_t number);

#endif /* TRACE_TARGETS_H */
