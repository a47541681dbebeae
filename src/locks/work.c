/*
 * work.c
 *	  The one routine that burns hold and think time for every lock.
 *
 * A copy inlined into each lock's loop runs at a speed that depends on its
 * address, by tens of percent.  So there is one copy, and each step needs the
 * last one's result: latency sets the pace, not the CPU's front end.
 */
#include "postgres.h"

#include <math.h>

#include "locks/work.h"
#include "platform/clock.h"
#include "platform/compiler.h"

/* A false loops_per_us must not stretch the work far past its limit. */
#define MAX_REAL_WORK_NS 15000000

/* Pass the result to the next call, or the CPU overlaps the two.  loops > 0. */
SHARED_TIMED_FUNCTION uint64
do_work(uint64 chain, uint32 loops)
{
	do
	{
		chain = chain * UINT64CONST(6364136223846793005) + 1;
		__asm__ volatile("" : "+r"(chain));
	} while (--loops > 0);
	return chain;
}

static int
compare_times(const void *left, const void *right)
{
	int64 a = *(const int64 *) left;
	int64 b = *(const int64 *) right;

	return (a > b) - (a < b);
}

/* The median of many short tries ignores both preemption and brief boosts. */
double
measure_loops_per_us(void)
{
	int64 times[21];
	int64 median;
	uint32 loops = clock_step_ns() > NANOS_PER_US ? 10000000 : 150000;
	double speed;

	for (size_t i = 0; i < lengthof(times); i++)
	{
		int64 start = clock_ns();

		do_work(i, loops);
		times[i] = clock_ns() - start;
	}
	qsort(times, lengthof(times), sizeof(int64), compare_times);
	median = times[lengthof(times) / 2];

	/* Rounded, so that it reads well and survives being printed. */
	speed = rint(10.0 * NANOS_PER_US * loops / (double) Max(median, 1)) / 10;
	return Min(Max(speed, 1), 100000);
}

/* Fills in the speed of the work routine unless the workload has one, which is then checked. */
void
calibrate_workload(Workload *workload, double loops_per_us)
{
	double longest_ns = (double) Max(workload->hold_ns, workload->think_ns);

	if (workload->loops_per_us == 0)
		workload->loops_per_us = loops_per_us;
	if (longest_ns * workload->loops_per_us / loops_per_us > MAX_REAL_WORK_NS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("loops_per_us %g would make the hold or think time longer than %d ns",
					   workload->loops_per_us, MAX_REAL_WORK_NS),
				errdetail("This machine does about %.0f loops a microsecond.", loops_per_us));
}
