/*
 * options.h
 *	  What the user has asked for.  cli/ fills this in.
 */
#ifndef PLAN_OPTIONS_H
#define PLAN_OPTIONS_H

#include "plan/plan.h"
#include "plan/workload_options.h"
#include "support/output_file.h"
#include "support/password.h"
#include "support/values.h"

/* Of each side, on two servers. */
#define MAX_INSTANCES 32

/* Of a command: every combination of its lists' values, at every worker count. */
#define MAX_ROWS 1000

#define MAX_IDLE 10000

typedef enum Command
{
	COMMAND_RUN,
	COMMAND_SWEEP,
	COMMAND_COMPARE,
	COMMAND_SURVEY,
	COMMAND_SERVERS,
	COMMAND_REPORT,
	COMMAND_PATHS,
	COMMAND_PLAN, /* times the rows of a tool's plan, if it has any, and reports */
	COMMAND_TRACE /* runs a plan's one row on a server that the tool has put under its tracer */
} Command;

/* 0 and NULL mean "not given".  Times are in seconds. */
typedef struct Options
{
	Command command;
	const char *program; /* as we were called */
	int64 began_at; /* a time budget covers connecting too */
	Words operands; /* locks and paths, or the files of a report */
	Words repeat; /* the words of the command, less connections and files */

	const char *dbname;
	PasswordPrompt prompt;
	Words servers[2]; /* connection strings for the baseline, and the candidate */
	bool with_pgbench; /* there was a "--" */
	Words pgbench_arguments;
	bool profile;

	/* These come only from a tool. */
	Plan plan;
	int laps;
	int traced_workers;

	Levels workers;
	Levels clients;
	int idle;
	double duration;
	double time_budget;
	double spread;
	double precision_pct;
	int rounds;
	int64 seed; /* -1 if not given */
	double margin_pct;
	double confidence;
	bool dry_run;
	Settings workload;
	Settings candidate_workload;

	bool full;
	const char *label;
	OutputFile json;
	OutputFile csv;
	OutputFile plot;
	bool fail_if_slower;
} Options;

/* The plan's result or an empty one, with what the options add. */
extern Result new_result(const Options *options);

#endif /* PLAN_OPTIONS_H */
