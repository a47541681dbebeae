/*
 * leader.h
 *	  The leader is the calling backend.  This is what it keeps through a round.
 */
#ifndef LEADER_LEADER_H
#define LEADER_LEADER_H

#include "launch/launcher.h"
#include "launch/watchdog.h"
#include "operations/operation.h"
#include "platform/cpulist.h"

typedef struct SideRecord
{
	CpuList cpus; /* that the workers take in turn; empty if they are not pinned */
	bool starved;
	WaitEvents *events;
} SideRecord;

typedef struct Leader
{
	Workers workers;
	Watchdog *watchdog;
	SideRecord *records; /* by side */
} Leader;

/* supervise.c.  Opens the first slice, and returns once the workers have reported and cleaned up. */
extern void supervise_slices(Leader *leader);

#endif /* LEADER_LEADER_H */
