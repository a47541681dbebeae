/*
 * clock.c
 *	  The clock.
 */
#include "c.h"

#include "platform/clock.h"

/* The least difference between two readings: resolution or cost of reading. */
int64
clock_step_ns(void)
{
	int64 least = PG_INT64_MAX;

	/* Many tries steady the answer; a coarse clock is plain after a few. */
	for (int i = 0; i < (least > NANOS_PER_US ? 4 : 500); i++)
	{
		int64 before = clock_ns();
		int64 after;

		do
			after = clock_ns();
		while (after == before);
		least = Min(least, after - before);
	}
	return least;
}
