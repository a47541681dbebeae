/*
 * placement.h
 *	  Where a round's workers, its leader and its locks go on this machine.
 */
#ifndef LEADER_PLACEMENT_H
#define LEADER_PLACEMENT_H

#include "platform/cpulist.h"
#include "operations/side.h"

extern void check_pin_fits(const Workload *workload);
extern void workload_cpus(const Workload *workload, int workers, CpuList *cpus);
extern int cpus_for_workers(const CpuList *pinned, int workers);
extern bool mixes_core_kinds(const CpuList *pinned);
extern void choose_lock_nodes(const Side *sides, int side_count, int *nodes);
extern void step_aside(const Side *sides, int side_count, int workers);

#endif /* LEADER_PLACEMENT_H */
