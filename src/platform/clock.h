/*
 * clock.h
 *	  The clock.
 */
#ifndef PLATFORM_CLOCK_H
#define PLATFORM_CLOCK_H

#include <time.h>

#include "common/units.h"

/* macOS rounds CLOCK_MONOTONIC to microseconds. */
#ifdef __APPLE__
#define FINE_MONOTONIC_CLOCK CLOCK_MONOTONIC_RAW
#else
#define FINE_MONOTONIC_CLOCK CLOCK_MONOTONIC
#endif

/* Monotonic, comparable between processes, and safe in a signal handler. */
static inline int64
clock_ns(void)
{
	struct timespec now;

	clock_gettime(FINE_MONOTONIC_CLOCK, &now);
	return now.tv_sec * NANOS_PER_SEC + now.tv_nsec;
}

extern int64 clock_step_ns(void);

#endif /* PLATFORM_CLOCK_H */
