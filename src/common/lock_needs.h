/*
 * lock_needs.h
 *	  How long the slices of a lock's side must be.
 */
#ifndef COMMON_LOCK_NEEDS_H
#define COMMON_LOCK_NEEDS_H

#include "common/measurement.h"
#include "common/workload.h"

/* What a trial shows besides its Measurement. */
typedef struct TrialFacts
{
	int workers;
	bool crowded; /* busy workers share CPUs */
	bool pinned_otherwise; /* than the first side */
	bool queue_filled; /* the leader of a ring found its queue full */
	int64 most_in_flight; /* messages in the ring at one time */
} TrialFacts;

extern Needs lock_needs(const Workload *workload, const Measurement *trial,
						const TrialFacts *facts);

#endif /* COMMON_LOCK_NEEDS_H */
