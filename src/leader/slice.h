/*
 * slice.h
 *	  The leader's part in one slice.  The leader is the calling backend.
 */
#ifndef LEADER_SLICE_H
#define LEADER_SLICE_H

#include "common/lock_needs.h"
#include "common/schedule.h"
#include "leader/launcher.h"
#include "leader/watchdog.h"
#include "platform/cpulist.h"
#include "segment/ring.h"

/* What the leader keeps for each side through a round. */
typedef struct SideRecord
{
	CpuList cpus; /* that the workers take in turn; empty if they are not pinned */
	char *lock_states; /* MAX_LOCK_SIZE bytes for each lock, between its slices */

	/* From its measured slices. */
	Tally tally;
	WaitCounts waits;
	int64 per_worker[MAX_WORKERS];
	bool starved;
	TrialFacts facts;
} SideRecord;

typedef struct Leader
{
	Crew crew;
	Watchdog *watchdog;
	RingMember *rings;
	SideRecord *records;
} Leader;

extern void leader_prepare(Leader *leader);
extern void lead_slice(Leader *leader, const Slice *slice);
extern int64 lead_messages(Leader *leader, int64 messages, bool verify);

#endif /* LEADER_SLICE_H */
