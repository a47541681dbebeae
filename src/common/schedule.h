/*
 * schedule.h
 *	  How a row's measuring time is cut into rounds and slices.
 *
 * A slice is a stretch of time in which one side runs.  It settles for a while
 * unmeasured, and is then measured.  A turn gives each side one slice.  A round
 * is some turns with one set of fresh workers or clients.
 *
 * What disturbs a machine mostly lasts for milliseconds or longer, so the
 * shorter the slices, the more equally it hits the sides.  Where nothing that a
 * side does lasts long, its slices are "quick", and segment/window.h describes
 * how workers then change sides without stopping.
 */
#ifndef COMMON_SCHEDULE_H
#define COMMON_SCHEDULE_H

#include "common/measurement.h"

#define SHORTEST_SLICE_NS NANOS_PER_MS
#define USUAL_SLICE_NS (5 * NANOS_PER_MS)

/* The shortest quick slices.  Two servers need longer ones, as the kernel must switch between them. */
#define QUICK_SLICE_NS (250 * NANOS_PER_US)
#define QUICK_TIMETABLED_SLICE_NS NANOS_PER_MS

/* A row gets this many rounds if its slices leave room, so that t stays small. */
#define ENOUGH_ROUNDS 12

/* Unless the user asks for more, or for a precision, rounds grow longer instead. */
#define MOST_CHOSEN_ROUNDS 1000

/* This keeps a round's plan small however long the run; slices grow instead. */
#define MOST_TURNS 512

typedef struct Schedule
{
	int rounds;
	int turns; /* measured ones, in each round */
	int64 slice_ns;
	int64 settle_ns;
	bool warm_up; /* a round begins with a brief turn that is thrown away */
	bool quick;
} Schedule;

typedef struct Slice
{
	int side;
	int64 settle_ns;
	int64 measure_ns;
	bool warm_up; /* left out of the results */
	bool quick;

	/*
	 * With a timetable, the time on the monotonic clock at which the next slice
	 * begins, and else 0.  Servers that share a machine take turns this way.
	 */
	int64 ends_at;
} Slice;

/* In a call of spinlock_round(), a slice is so many numbers, of which the fourth holds its flags. */
#define SLICE_NUMBERS 5
#define SLICE_WARM_UP 1
#define SLICE_QUICK 2

/* In a timetable, the side of a slice that is another server's. */
#define OTHER_SERVER (-1)

extern int64 roomy_round_ns(const Needs *needs, int64 start_up_ns);
extern Schedule plan_schedule(int64 side_ns, const Needs *needs, int64 start_up_ns, int rounds);
extern Schedule unbroken_schedule(int64 side_ns);
extern int64 round_length_ns(const Schedule *schedule, int sides);
extern int draw_slices(Slice *slices, int sides, const Schedule *schedule, uint64 *random);

#endif /* COMMON_SCHEDULE_H */
