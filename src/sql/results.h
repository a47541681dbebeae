/*
 * results.h
 *	  The columns of runs, sweeps, comparisons and verdicts.
 */
#ifndef SQL_RESULTS_H
#define SQL_RESULTS_H

#include "leader/local_experiment.h"
#include "sql/rows.h"

extern void set_warnings(Rows *rows, Warnings warnings);
extern void set_verdict(Rows *rows, const Verdict *verdict);
extern void set_run(Rows *rows, const LocalExperiment *experiment);
extern void add_sweep_rows(Rows *rows, const LocalExperiment *experiment);
extern void add_comparison_rows(Rows *rows, const LocalExperiment *experiment, double margin_pct);

#endif /* SQL_RESULTS_H */
