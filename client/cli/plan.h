/*
 * plan.h
 *	  What one of the programs in tools/ tells spinbench, beyond the user's own
 *	  options.  tools/spintools/plan.py writes the file, and explains the fields.
 */
#ifndef CLI_PLAN_H
#define CLI_PLAN_H

#include "result/result.h"

typedef struct PlannedQuestion
{
	const char *title;
	const char *baseline; /* empty for pgbench */
	const char *candidate;
	const char *fields;
	Words counts;
	bool control;
	bool two_servers;
	Words pgbench;
	const char *server_options;
} PlannedQuestion;

/* All zeros if there is no plan. */
typedef struct Plan
{
	Words command;
	Facts about;
	LIST_OF(PlannedQuestion) questions;
	double seconds_left;
} Plan;

/* Exits on failure. */
extern Plan load_plan(const char *path);

#endif /* CLI_PLAN_H */
