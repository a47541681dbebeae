/*
 * pace.h
 *	  How long a command takes: the estimate, the time budget, the progress bar
 *	  and Ctrl-C.
 */
#ifndef CLIENT_PACE_H
#define CLIENT_PACE_H

#include <signal.h>

#include "options.h"

/* One step of a command takes stretch * duration + fixed_seconds. */
typedef struct StepCost
{
	double stretch;
	double fixed_seconds;
} StepCost;

extern volatile sig_atomic_t interrupted;

extern double seconds_now(void);
extern void pace_start_clock(void);
extern void pace_plan_step(StepCost cost);
extern void pace_begin(const Options *options, double usual_duration, double least_duration);
extern double pace_next_step(void);
extern void pace_show(void);
extern void pace_end(void);

#endif /* CLIENT_PACE_H */
