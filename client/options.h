/*
 * options.h
 *	  The command line.
 */
#ifndef CLIENT_OPTIONS_H
#define CLIENT_OPTIONS_H

#include "json.h"
#include "values.h"

/* Of each side, for servers. */
#define MAX_INSTANCES 32

/* Bits, so that an option can list the commands that take it. */
typedef enum Command
{
	COMMAND_RUN = 1,
	COMMAND_SWEEP = 2,
	COMMAND_COMPARE = 4,
	COMMAND_SURVEY = 8,
	COMMAND_SERVERS = 16,
	COMMAND_REPORT = 32
} Command;

typedef enum PasswordPrompt
{
	PROMPT_IF_NEEDED,
	PROMPT_NEVER,
	PROMPT_ALWAYS
} PasswordPrompt;

/* Lists are JSON arrays of strings.  0 and NULL mean "not given". */
typedef struct Options
{
	Command command;
	Json *operands; /* locks, or the files of a report */
	Json *repeat; /* the words of the command, less connections and files */

	const char *dbname;
	PasswordPrompt prompt;
	Json *baselines;
	Json *candidates;
	Json *pgbench_arguments;

	Counts counts; /* of workers or clients */
	double duration;
	double time_budget;
	bool dry_run;
	int rounds;
	const char *seed;
	const char *margin;
	const char *confidence;
	Json *workload; /* objects of field: value */
	Json *candidate_workload;

	const char *label;
	const char *json_path;
	const char *csv_path;
	const char *plot_path;
	bool fail_if_slower;
} Options;

extern Options parse_options(int argc, char **argv);

/* help.c */
extern void print_help(void);

#endif /* CLIENT_OPTIONS_H */
