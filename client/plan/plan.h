/*
 * plan.h
 *	  What is to be measured.  spinbench's own commands plan their rows from their operands, and
 *	  the programs in tools/ hand us a finished plan in a file.
 *
 * That file is a result file with a few more keys, which are the fields of a Plan.  Its result
 * has all that needs no timing, such as what the patch is, and the counts.  With no rows to
 * time, we only report it.  tools/spintools/plan/handover.py writes it.
 */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "result/result.h"

/* What one side of a row runs, and where. */
typedef struct PlannedSide
{
	const char *runs; /* a lock, a path or sql:TEXT, as the extension takes it; NULL for pgbench */

	/* A connection string for each instance.  With none, the sides take turns in --dbname's server. */
	Words servers;
	bool is_restored; /* before each round; see restore_cluster() */
	bool has_many_layouts; /* each restoration starts a differently linked server */

	/* These are set if "runs" comes from a user's file. */
	const char *file; /* its name, without the folder */
	const char *row_name;
	const char *origin; /* such as "my.sql:4", where the repeated statement begins */
	bool step_warns;
} PlannedSide;

typedef LIST_OF(PlannedSide) PlannedSides;

/* It is measured once for each of its worker counts, and for each workload that the options list. */
typedef struct PlannedRow
{
	/*
	 * The sections that get its results: one for each pair of sides in the order of nth_pair(), or
	 * one in all if nothing is compared.  A row that a section has already holds that pair's counts.
	 */
	SectionList sections;
	PlannedSides sides;

	/*
	 * The worker counts, unless the user names some.  These are words with spaces between them:
	 * alone, between, all_cpus, crowded, one_socket or one_cache.  NULL stands for the server's
	 * default counts.
	 */
	const char *levels;

	/* Workload fields, as in "hold_ns=0 think_ns=0".  The user's options override only the first. */
	const char *default_fields;
	const char *fields;
	const char *candidate_fields;

	Words pgbench; /* its arguments */
	const char *server_options; /* for pgbench's sessions, as in PGOPTIONS */
} PlannedRow;

typedef LIST_OF(PlannedRow) PlannedRows;

typedef struct Plan
{
	const char *tool; /* such as "tools/patch"; NULL if none has given us a plan */
	Result result;
	PlannedRows rows;
	PlannedSides sides; /* these take the place of a command's operands, or of its two servers */
	Words inputs; /* the user's files, which no output may replace */
	double time_budget; /* in seconds: the tool's default, where the options have none */
	double spent_seconds; /* of the budget, by the tool */

	/* If a server fails, the result so far goes here and is not reported.  The tool finds who is to blame. */
	const char *fault_file;
} Plan;

/* Exits on failure. */
extern Plan load_plan(const char *path);

#endif /* PLAN_PLAN_H */
