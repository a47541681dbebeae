/*
 * fit.h
 *	  Fitting a workload to this machine: its CPUs, its memory and its speed.
 */
#ifndef LEADER_FIT_H
#define LEADER_FIT_H

#include "operations/side.h"

extern void check_workload_fits(const Workload *workload, int workers);
extern void calibrate_sides(Side *sides, int side_count);
extern double machine_loops_per_us(void);

#endif /* LEADER_FIT_H */
