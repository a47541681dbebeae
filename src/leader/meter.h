/*
 * meter.h
 *	  What else happened on a round's CPUs while it ran.
 */
#ifndef LEADER_METER_H
#define LEADER_METER_H

#include "leader/leader.h"
#include "platform/usage.h"

/* The readings as the meter was started. */
typedef struct Meter
{
	CpuList cpus; /* that any side may use */
	int64 started_at;
	int64 our_cpu_ns;
	CpuTimes times;
} Meter;

extern Meter *meter_start(const Leader *leader);
extern Tally meter_read(const Meter *meter, Segment *segment);

#endif /* LEADER_METER_H */
