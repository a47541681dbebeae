/*
 * results.h
 *	  The columns of runs, sweeps, comparisons and verdicts.
 */
#ifndef SQL_RESULTS_H
#define SQL_RESULTS_H

#include "analysis/experiment.h"
#include "analysis/verdict.h"
#include "sql/arguments.h"
#include "sql/rows.h"

extern void set_warnings(Rows *rows, Warnings warnings);
extern void set_verdict(Rows *rows, const Verdict *verdict);
extern void set_run(Rows *rows, const Experiment *experiment, const Outcome *outcome);
extern void add_sweep_rows(Rows *rows, const Experiment *experiment, const Outcome *outcome,
						   Warnings of_call);
extern void add_comparison_row(Rows *rows, const Experiment *experiment, const Outcome *outcome,
							   Judging judging, Warnings of_call);

#endif /* SQL_RESULTS_H */
