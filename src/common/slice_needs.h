/*
 * slice_needs.h
 *	  How long the slices of a lock or a path must be.
 */
#ifndef COMMON_SLICE_NEEDS_H
#define COMMON_SLICE_NEEDS_H

#include "common/measurement.h"
#include "common/workload.h"

/* What a trial shows besides its Measurement. */
typedef struct TrialFacts
{
	int workers;
	bool crowded; /* busy workers share CPUs */
	bool timetabled; /* it takes turns with another server */
	bool pinned_otherwise; /* than the first side */
	bool queue_filled; /* the leader of a ring found its queue full */
	int64 most_in_flight; /* messages in the ring at one time */
} TrialFacts;

extern Needs slice_needs(const Workload *workload, const Measurement *trial,
						 const TrialFacts *facts);

#endif /* COMMON_SLICE_NEEDS_H */
