/*
 * checks.c
 *	  Refuses options that do not go together, and output files that would cost the user something.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "catalogue/pgbench_words.h"
#include "catalogue/sql_file.h"
#include "cli/command_line.h"
#include "support/errors.h"
#include "support/psql_script.h"
#include "support/text_file.h"

static void
check_counts_only(const Options *options)
{
	const char *timed = options->profile ? "--profile"
		: options->fail_if_slower		 ? "--fail-if-slower"
										 : NULL;

	if (options->counts_only && timed != NULL)
		fail("--counts-only times nothing, so it does not go with %s", timed);
}

/* psql can leave any database or schema that we might give it, so only a whole cluster confines a file. */
static void
refuse_files_for_psql(const Options *options)
{
	const char *file = options->set_up;

	for_each(operand, &options->operands)
		file = names_sql_file(*operand) ? *operand : file;
	if (file == NULL || started_by_tool(&options->tool) || options->command == COMMAND_REPORT)
		return;
	tell("error", "psql could do anything with \"%s\", so it runs only in a throw-away cluster", file);
	tell("hint", "Run %s, and bring your data along with pg_dump.",
		 options->command == COMMAND_SERVERS
			 ? "tools/ab PG_CONFIG_A PG_CONFIG_B in place of spinbench servers"
			 : "tools/bench in place of spinbench");
	exit_with_error();
}

void
check_combination(const Options *options)
{
	bool runs_pgbench = options->with_pgbench || options->recipes != NULL;

	refuse_files_for_psql(options);
	for_each(file, own_files(options))
		runs_pgbench |= (options->command & (COMMAND_PATCH | COMMAND_COUNTS | COMMAND_SHARING)) &&
			names_pgbench_script(*file);
	if (options->with_pgbench &&
		!(options->command & (COMMAND_SERVERS | COMMAND_PATCH | COMMAND_COUNTS | COMMAND_SHARING)))
		fail_usage("only servers takes options for pgbench after --");
	if (options->dbname != NULL && options->command == COMMAND_SERVERS &&
		options->tool.errand == NULL)
		fail_usage("servers does not take --dbname");
	if (options->set_up != NULL && !runs_pgbench)
		fail_usage(
			"--set-up goes with a script for pgbench; a file for psql has its set-up before its last statement");
	if (options->set_up != NULL)
		(void) read_psql_script(options->set_up);
	if (options->clients.length > 0 && !runs_pgbench && options->command == COMMAND_PATCH)
		fail_usage("--clients goes with --pgbench, or with pgbench's options after --");
	if ((options->clients.length > 0 && !runs_pgbench) ||
		(options->workers.length > 0 && runs_pgbench && options->command == COMMAND_SERVERS))
		fail_usage("--clients goes with pgbench's options after --, and --workers without them");
	if (options->command == COMMAND_SERVERS && runs_pgbench &&
		(options->operands.count > 0 || options->workload.count > 0))
		fail_usage("a lock or a workload option has no effect on pgbench; its script decides");
	if (options->precision_pct > 0 && (options->duration > 0 || options->rounds > 0))
		fail_usage(
			"--precision sets each row's time itself; cap it with --time-budget, not --duration or --rounds");
	if (options->time_budget > 0 && options->spread > options->time_budget)
		fail_usage("--spread must not be longer than --time-budget");
	if (count_workloads(&options->candidate_workload) > 1 ||
		(count_workloads(&options->workload) > 1 &&
		 !(options->command & (COMMAND_COMPARE | COMMAND_PATCH))))
		fail_usage(
			"only the workload options of compare take lists; write a fraction with a point");
	check_counts_only(options);
	check_pgbench_words(&options->pgbench_arguments);
}

/* Words that name no file do no harm among them. */
static Words
input_files(const Options *options)
{
	PgbenchScripts scripts = pgbench_scripts(&options->pgbench_arguments);
	Words words = {0};
	Words files = {0};

	list_append(&words, &options->operands);
	list_append(&words, &options->tool_operands);
	list_append(&words, &options->with);
	if (options->set_up != NULL)
		(void) list_add(&words, options->set_up);
	for_each(script, &scripts)
		if (script->file != NULL)
			(void) list_add(&words, script->file);
	for_each(word, &words)
		if (realpath(*word, NULL) != NULL)
			(void) list_add(&files, realpath(*word, NULL));
	return files;
}

/* In "--json my.patch", the result's name has been forgotten. */
static void
refuse_to_replace_source(const char *path)
{
	static const char *const suffixes[] = {".patch", ".diff", ".mbox", ".eml", ".sql", ".c",
										   ".h",	 ".gz",	  ".tgz",  ".tar", ".zip"};

	for (size_t i = 0; i < lengthof(suffixes); i++)
		if (has_suffix(path, suffixes[i]) && access(path, F_OK) == 0)
			fail("\"%s\" would be overwritten, and looks like an input of yours", path);
}

/* Refuses now whatever would otherwise fail after the measuring. */
void
check_outputs(Options *options)
{
	OutputFile *files[] = {&options->json, &options->csv, &options->plot};
	Words taken = input_files(options);

	if (options->plot.path != NULL && !has_suffix(options->plot.path, ".svg") &&
		!has_suffix(options->plot.path, ".png"))
		fail("--plot writes SVG or PNG, so the file's name must end in .svg or .png");
	for (size_t i = 0; i < lengthof(files); i++)
	{
		if (files[i]->path == NULL)
			continue;
		check_writable(files[i]);
		if (find_word(&taken, files[i]->path) >= 0)
			fail("\"%s\" is named twice, and one use would overwrite the other", files[i]->path);
		refuse_to_replace_source(files[i]->path);
		(void) list_add(&taken, files[i]->path);
	}
}
