/*
 * allot.h
 *	  How an experiment's time is shared out among its rows.  For experiment.c.
 */
#ifndef COMMON_ALLOT_H
#define COMMON_ALLOT_H

#include "common/experiment.h"

/* No row stops for its precision before this, or luck would stop some early. */
#define ROUNDS_BEFORE_STOPPING 32

extern double schedule_row(const Rules *rules, Row *row, int64 side_ns);
extern void schedule_rows(Experiment *experiment, double left_ns);
extern void review_precision(const Rules *rules, Row *row);
extern void allot_rounds(Experiment *experiment, double left_ns);

#endif /* COMMON_ALLOT_H */
