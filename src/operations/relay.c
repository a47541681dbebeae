/*
 * relay.c
 *	  The operation in which two workers raise a counter strictly by turns.  Each
 *	  turn passes one cache line between two CPUs, which is what it is there to time.
 */
#include "postgres.h"

#include "operations/operation.h"

static SideMemory
relay_memory(const Side *side)
{
	return (SideMemory){.common_size = CACHE_LINE};
}

/* A worker holds nothing while it awaits its turn, so it may leave at any time. */
static TIMED_FUNCTION uint32
relay_repeat(Participant *me, uint32 stint)
{
	volatile uint32 *counter = (uint32 *) common_memory(me);
	pg_atomic_uint32 *control = &me->segment->window.control;
	uint32 my_turn = me->number % 2;
	uint32 made = 0;

	while (made < stint && pg_atomic_read_u32(control) == me->control_seen)
	{
		uint32 count = *counter;

		if (count % 2 == my_turn)
		{
			*counter = count + 1;
			made++;
		}
	}
	return made;
}

const Operation relay_operation = {
	.memory = relay_memory,
	.repeat = relay_repeat,
};
