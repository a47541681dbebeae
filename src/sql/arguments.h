/*
 * arguments.h
 *	  Reading and checking the arguments of SQL functions.  NULL is an error
 *	  unless the caller has tested for it first.
 */
#ifndef SQL_ARGUMENTS_H
#define SQL_ARGUMENTS_H

#include "fmgr.h"

#include "leader/worker_counts.h"
#include "platform/checks.h"

typedef struct Judging
{
	double margin_pct;
	double confidence; /* for each row, after the correction */
} Judging;

extern Datum datum_argument(FunctionCallInfo fcinfo, int number, const char *name);
extern char *text_argument(FunctionCallInfo fcinfo, int number, const char *name);
extern int int_argument(FunctionCallInfo fcinfo, int number, const char *name, int least, int most);
extern NamedLock lock_argument(FunctionCallInfo fcinfo, int number, const char *name);
extern Side side_argument(FunctionCallInfo fcinfo, int number, const char *name,
						  int workload_number, const char *workload_name);
extern int64 duration_argument(FunctionCallInfo fcinfo, int number, const char *name,
							   int64 least_ns);
extern double number_argument(FunctionCallInfo fcinfo, int number, const char *name, double least,
							  double most);
extern uint64 draw_seed(void);
extern uint64 seed_argument(FunctionCallInfo fcinfo, int number);
extern int array_argument(FunctionCallInfo fcinfo, int number, const char *name, int most,
						  Datum **elements);
extern int samples_argument(FunctionCallInfo fcinfo, int number, const char *name,
							double **samples);
extern void worker_counts_argument(FunctionCallInfo fcinfo, int number, WorkerCounts *counts);
extern Judging judging_arguments(FunctionCallInfo fcinfo, int margin_number);
extern int comparisons_argument(FunctionCallInfo fcinfo, int number, int least);
extern void require_right_to_run(FunctionCallInfo fcinfo);
extern void require_call_on_its_own(FunctionCallInfo fcinfo);

#endif /* SQL_ARGUMENTS_H */
