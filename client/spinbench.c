/*
 * spinbench.c
 *	  Calls the extension's SQL functions and renders what they return.  It has
 *	  no lock code and no statistics of its own.
 */
#include "postgres_fe.h"

#include "common/logging.h"

#include "child.h"
#include "commands.h"
#include "errors.h"
#include "output_file.h"
#include "pace.h"
#include "pgbench.h"
#include "reports.h"
#include "result.h"

/* Refuses now whatever would otherwise fail after the measuring. */
static void
check_outputs(Options *options)
{
	const char **paths[] = {&options->json_path, &options->csv_path, &options->plot_path};
	const char *suffix = options->plot_path ? strrchr(options->plot_path, '.') : NULL;
	Json *taken = json_new(JSON_ARRAY, NULL);

	if (options->plot_path != NULL && (suffix == NULL || pg_strcasecmp(suffix, ".svg") != 0))
		fail("--plot writes SVG, so the file's name must end in .svg");
	if (options->plot_path != NULL && !program_runs("gnuplot"))
		fail("--plot needs gnuplot on PATH (on Debian: gnuplot-nox)");

	for (const Json *input = json_first(options->operands);
		 input && options->command == COMMAND_REPORT; input = input->next)
		json_add_string(taken, NULL, realpath(input->text, NULL));
	for (size_t i = 0; i < lengthof(paths); i++)
	{
		if (*paths[i] == NULL)
			continue;
		*paths[i] = check_writable(*paths[i]);
		if (json_has_string(taken, *paths[i]))
			fail("\"%s\" is named twice, and one use would overwrite the other", *paths[i]);
		json_add_string(taken, NULL, *paths[i]);
	}
}

static Json *
measure(Options *options)
{
	switch (options->command)
	{
		case COMMAND_RUN:
			return measure_run(options);
		case COMMAND_SWEEP:
			return measure_sweep(options);
		case COMMAND_COMPARE:
			return measure_compare(options);
		case COMMAND_SURVEY:
			return measure_survey(options);
		default:
			return measure_servers(options);
	}
}

static bool
write_plot(const char *path, const Json *results)
{
	StringInfo script = makeStringInfo();
	StringInfo picture = makeStringInfo();
	Child gnuplot = {.arguments = (const char *[]){"gnuplot", "--default-settings", NULL}};

	write_plot_script(script, results);
	gnuplot.input = script->data;
	return run_child(&gnuplot, picture) && write_whole_file(path, picture);
}

/* Tries every output, whichever fail.  Files come first: a pipe may be closed. */
static bool
write_outputs(const Options *options, const Json *results)
{
	StringInfo text = makeStringInfo();
	bool all_written = true;

	if (options->json_path != NULL)
	{
		json_write(text, json_first(results), 0);
		appendStringInfoChar(text, '\n');
		all_written &= write_whole_file(options->json_path, text);
	}
	if (options->csv_path != NULL)
	{
		resetStringInfo(text);
		write_csv(text, results);
		all_written &= write_whole_file(options->csv_path, text);
	}
	if (options->plot_path != NULL)
		all_written &= write_plot(options->plot_path, results);

	resetStringInfo(text);
	if (json_count(results) == 1)
		write_text_report(text, json_first(results));
	else
		write_side_by_side(text, results);
	if (fputs(text->data, stdout) < 0 || fflush(stdout) != 0)
		fail("could not write to standard output: %m");
	return all_written;
}

static int
verdict_status(const Json *results)
{
	int status = EXIT_SUCCESS;

	for (const Json *result = json_first(results); result; result = result->next)
	{
		if (!section_has_verdicts(first_section(result)))
			fail("--fail-if-slower needs results with verdicts");
		if (has_verdict(result, "slower"))
			return EXIT_SLOWER;
		if (has_verdict(result, "undecided") || !is_complete(result))
			status = EXIT_UNDECIDED;
	}
	return status;
}

int
main(int argc, char **argv)
{
	Json *results = json_new(JSON_ARRAY, NULL);
	Options options;
	bool cut_short = false;

	pg_logging_init(argv[0]);
	options = parse_options(argc, argv);
	check_outputs(&options);

	if (options.command == COMMAND_REPORT)
	{
		for (const Json *path = json_first(options.operands); path; path = path->next)
			if (!has_rows(json_add(results, NULL, load_result(path->text))))
				fail("could not read \"%s\": it has no rows", path->text);
	}
	else
	{
		pace_start_clock();
		find_pgbench(argv[0]);
		cut_short = !is_complete(json_add(results, NULL, measure(&options)));
		pace_end();
	}

	if (cut_short && interrupted)
		tell(NULL, "interrupted");
	if (has_rows(json_first(results)) && !write_outputs(&options, results))
		return EXIT_ERROR;
	if (cut_short)
		return interrupted ? EXIT_INTERRUPTED : EXIT_ERROR;
	return options.fail_if_slower ? verdict_status(results) : EXIT_SUCCESS;
}
