/*
 * work.h
 *	  The one routine that burns hold and think time for every lock and path.
 */
#ifndef LOCKS_WORK_H
#define LOCKS_WORK_H

#include "common/workload.h"

extern uint64 do_work(uint64 chain, uint32 loops);
extern double measure_loops_per_us(void);
extern void calibrate_workload(Workload *workload, double loops_per_us);

#endif /* LOCKS_WORK_H */
