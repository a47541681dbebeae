/*
 * leader.h
 *	  The calling backend's part in one slice.
 */
#ifndef HARNESS_LEADER_H
#define HARNESS_LEADER_H

#include "harness/launcher.h"
#include "harness/ring.h"
#include "harness/round.h"
#include "harness/watchdog.h"

/* What a side keeps while another one uses the cells. */
typedef struct SideMemory
{
	CpuList cpus;
	char *lock_states; /* MAX_LOCK_SIZE bytes for each lock */
} SideMemory;

typedef struct Leader
{
	Crew crew;
	Watchdog *watchdog;
	RingMember *rings;
	SideMemory *memory;
} Leader;

extern void leader_prepare(Leader *leader);
extern void lead_slice(Leader *leader, const Slice *slice, Totals *totals);
extern int64 lead_messages(Leader *leader, int64 messages, bool verify);

#endif /* HARNESS_LEADER_H */
