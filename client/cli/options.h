/*
 * options.h
 *	  The command line.
 */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/plan.h"
#include "cli/values.h"
#include "cli/workload_options.h"
#include "result/result.h"
#include "support/output_file.h"

/* Of each side, on two servers. */
#define MAX_INSTANCES 32

/* The base, and the versions of a patch. */
#define MAX_SERVER_SIDES 9

/* Of a command: every combination of its lists' values, at every worker count. */
#define MAX_ROWS 1000

/* Bits, so that an option can list the commands that take it. */
typedef enum Command
{
	COMMAND_RUN = 1,
	COMMAND_SWEEP = 2,
	COMMAND_COMPARE = 4,
	COMMAND_SURVEY = 8,
	COMMAND_SERVERS = 16,
	COMMAND_PATCH = 32,
	COMMAND_REPORT = 64,
	COMMAND_PATHS = 128
} Command;

typedef enum PasswordPrompt
{
	PROMPT_IF_NEEDED,
	PROMPT_NEVER,
	PROMPT_ALWAYS
} PasswordPrompt;

/* 0 and NULL mean "not given".  Times are in seconds. */
typedef struct Options
{
	Command command;
	const char *program; /* as we were called */
	int64 began_at; /* a time budget covers connecting too */
	Words operands; /* locks and paths, or the files of a report */
	Facts sql_files; /* for each operand that was read from one, the file's short name */
	Words repeat; /* the words of the command, less connections and files */

	const char *dbname;
	PasswordPrompt prompt;
	Words servers[2]; /* connection strings for the baseline, and the candidate */
	bool with_pgbench; /* there was a "--" */
	Words pgbench_arguments;
	bool profile;
	Plan plan;

	Counts workers;
	Counts clients;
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

extern Options parse_options(int argc, char **argv);
extern Words without_folders(const Words *pgbench_arguments);

#endif /* CLI_OPTIONS_H */
