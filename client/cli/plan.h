/*
 * plan.h
 *	  What one of the programs in tools/ tells spinbench, beyond the user's own
 *	  options.  tools/spintools/plan.py writes the file, and explains the fields.
 */
#ifndef CLI_PLAN_H
#define CLI_PLAN_H

#include "result/result.h"

/* What valgrind has counted for one operation of one side. */
typedef struct PlannedCounts
{
	double instructions;
	double atomics;
	double instructions_spread;
	double atomics_spread;
	Words changes;
} PlannedCounts;

typedef struct PlannedQuestion
{
	const char *name;
	const char *title;
	const char *stands_for;
	bool stress;
	Words sides; /* empty for pgbench */
	const char *fields;
	Words workers;
	bool control;
	bool two_servers;
	LIST_OF(PlannedCounts) counted;
	Words pgbench;
	const char *server_options;
} PlannedQuestion;

/* All zeros if there is no plan. */
typedef struct Plan
{
	Words command;
	Facts about;
	Words versions;
	Words changed_functions;
	LIST_OF(PlannedQuestion) questions;
	bool counts_only;
	double layouts;
	double layout_seed;
	const char *log_name;
	double seconds_left;
} Plan;

/* Exits on failure. */
extern Plan load_plan(const char *path);

#endif /* CLI_PLAN_H */
