/*
 * bare_loop.c
 *	  The baseline for the timed loop: Concurrency Kit's swap lock round a
 *	  counter, and nothing else.  Prints acquisitions per second.
 */
#include <ck_spinlock.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define ACQUISITIONS 20000000

/* Laid out as in the extension. */
static struct
{
	_Alignas(128) ck_spinlock_fas_t lock;
	char gap[44];
	volatile uint64_t counter;
} cell;

static double
seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

int
main(void)
{
	double start = seconds();

	for (int i = 0; i < ACQUISITIONS; i++)
	{
		ck_spinlock_fas_lock(&cell.lock);
		cell.counter++;
		ck_spinlock_fas_unlock(&cell.lock);
	}
	printf("%.0f\n", ACQUISITIONS / (seconds() - start));
	return cell.counter != ACQUISITIONS;
}
