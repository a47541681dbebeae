/*
 * calls.c
 *	  A stack of the server's calls, which gives the end of a step and the callers of an access.
 */
#include <string.h>

#include "plugin.h"

#define DEEPEST_CALL 4096

/* On POWER, a call from the same file enters a function this far behind its address. */
#define LOCAL_ENTRY 8

typedef struct Call
{
	uint64_t returns_to;
	uint64_t place;
} Call;

int call_depth;
const Block *running_block;

static Call calls[DEEPEST_CALL];
static int lwlock_depth; /* at which an LWLock is being acquired, or 0 */
static int left_out_depth; /* likewise, for the function that is not counted */

static bool
enters(const Block *block, uint64_t function)
{
	return block->start - function <= LOCAL_ENTRY;
}

/* Returns false if the block only goes on with a repeated instruction. */
bool
follow_calls(const Block *block)
{
	const Block *previous = running_block;
	int traits = previous != NULL ? previous->last->traits : 0;

	running_block = block;
	if (traits & IS_REPEATED)
		return block->start != previous->last_start;
	if ((traits & IS_CALL) && block->start != previous->end && call_depth < DEEPEST_CALL)
		calls[call_depth++] = (Call){previous->end, previous->last->place};

	/* A return may skip frames, after a longjmp(), or not be taken. */
	for (int frame = call_depth - 1; (traits & IS_RETURN) && frame >= 0; frame--)
	{
		if (calls[frame].returns_to == block->start)
		{
			call_depth = frame;
			break;
		}
	}
	if (call_depth < lwlock_depth)
		lwlock_depth = 0;
	for (int verb = 0; verb < LWLOCK_VERBS; verb++)
		if (enters(block, worker.lwlock_verbs[verb]))
			lwlock_depth = call_depth;
	if (call_depth < left_out_depth)
		left_out_depth = 0;
	if (enters(block, worker.address))
		left_out_depth = call_depth;
	return true;
}

void
forget_calls(void)
{
	call_depth = lwlock_depth = 0;
	running_block = NULL;
}

bool
is_in_left_out_function(void)
{
	return left_out_depth > 0;
}

Site
site_of(const Instruction *instruction, int outermost_depth)
{
	Site site = {{instruction->place}};

	for (int i = 1; i < SITE_DEPTH && call_depth - i >= outermost_depth; i++)
		site.code[i] = calls[call_depth - i].place;
	return site;
}

/* For an atomic access.  Returns false unless it is made in order to acquire an LWLock. */
bool
find_lwlock_tranche(uint64_t address, uint16_t *tranche)
{
	if (lwlock_depth == 0 || is_in_c_library(running_block->instructions[0].place))
		return false;
	memcpy(tranche, guest_memory(address - worker.tranche_distance), sizeof(*tranche));
	return true;
}
