/*
 * checks.c
 *	  Refuses options that do not go together, and output files that would cost the user something.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "cli/command_line.h"
#include "plan/pgbench_words.h"
#include "support/errors.h"
#include "support/text_file.h"

/* psql can leave any database or schema that we might give it, so only a whole cluster confines a file. */
void
refuse_file_for_psql(const char *what, bool on_two_servers)
{
	tell("error", "psql could do anything with %s, so that runs only in a throw-away cluster",
		 what);
	tell("hint", "Run %s, and bring your data along with pg_dump.",
		 on_two_servers ? "tools/ab PG_CONFIG_A PG_CONFIG_B in place of spinbench servers"
						: "tools/bench in place of spinbench");
	exit_with_error();
}

/* No lock or path has a dot in its name, before any colon. */
static void
refuse_files(const Options *options)
{
	for_each(operand, &options->operands)
	{
		if (memchr(*operand, '.', strcspn(*operand, ":")) == NULL)
			continue;
		if (has_suffix(*operand, ".c"))
			fail("a C file must be built in; run tools/bench paths %s", *operand);
		refuse_file_for_psql(psprintf("\"%s\"", *operand), options->command == COMMAND_SERVERS);
	}
}

void
check_combination(const Options *options)
{
	bool on_servers = options->command == COMMAND_SERVERS;

	if (options->plan.sides.count == 0 && options->command != COMMAND_REPORT)
		refuse_files(options);
	if (options->with_pgbench && !on_servers)
		fail_usage("only servers takes options for pgbench after --");
	if (options->dbname != NULL && on_servers)
		fail_usage("servers does not take --dbname");
	if (on_servers && (options->with_pgbench ? &options->workers : &options->clients)->length > 0)
		fail_usage("--clients goes with pgbench's options after --, and --workers without them");
	if (options->with_pgbench && (options->operands.count > 0 || options->workload.count > 0))
		fail_usage("a lock or a workload option has no effect on pgbench; its script decides");
	if (options->precision_pct > 0 && (options->duration > 0 || options->rounds > 0))
		fail_usage(
			"--precision sets each row's time itself; cap it with --time-budget, not --duration or --rounds");
	if (options->time_budget > 0 && options->spread > options->time_budget)
		fail_usage("--spread must not be longer than --time-budget");
	if (count_workloads(&options->candidate_workload) > 1 ||
		(count_workloads(&options->workload) > 1 && options->command != COMMAND_COMPARE &&
		 options->command != COMMAND_PLAN))
		fail_usage(
			"only the workload options of compare take lists; write a fraction with a point");
}

/* Words that name no file do no harm among them. */
static Words
input_files(const Options *options)
{
	PgbenchWords pgbench = read_pgbench_words(&options->pgbench_arguments);
	Words words = {0};
	Words files = {0};

	list_append(&words, &options->operands);
	list_append(&words, &options->plan.inputs);
	for_each(script, &pgbench.scripts)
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
