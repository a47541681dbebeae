/*
 * meter.h
 *	  What else happened on a round's CPUs while it ran.
 */
#ifndef LEADER_METER_H
#define LEADER_METER_H

#include "leader/slice.h"
#include "platform/usage.h"

typedef struct Meter
{
	CpuList cpus; /* that any side may use */
	Tally counted; /* over all the times that it has run */

	/* As it was last started; "at" is 0 while it is stopped. */
	int64 at;
	int64 our_cpu_ns;
	CpuTimes times;
} Meter;

extern Meter *meter_create(const Leader *leader);

/* Each does nothing if the meter is in that state already. */
extern void meter_start(Meter *meter, Segment *segment);
extern void meter_stop(Meter *meter, Segment *segment);

#endif /* LEADER_METER_H */
