/*
 * spinbench.c
 *	  The client: options -> agenda -> rounds on the servers -> result -> reports.
 *	  It has no lock code, and shares its planner and its statistics with the
 *	  extension.
 */
#include "postgres_fe.h"

#include "common/logging.h"

#include "experiment/agenda.h"
#include "report/reports.h"
#include "support/child.h"
#include "support/errors.h"
#include "support/signals.h"

/* Refuses now whatever would otherwise fail after the measuring. */
static void
check_outputs(Options *options)
{
	OutputFile *files[] = {&options->json, &options->csv, &options->plot};
	const char *suffix = options->plot.path ? strrchr(options->plot.path, '.') : NULL;
	Words taken = {0};

	if (options->plot.path != NULL && (suffix == NULL || pg_strcasecmp(suffix, ".svg") != 0))
		fail("--plot writes SVG, so the file's name must end in .svg");
	if (options->plot.path != NULL && !program_runs("gnuplot"))
		fail("--plot needs gnuplot on PATH (on Debian: gnuplot-nox)");

	for_each(input, &options->operands)
		if (options->command == COMMAND_REPORT && realpath(*input, NULL) != NULL)
			(void) list_add(&taken, realpath(*input, NULL));
	for (size_t i = 0; i < lengthof(files); i++)
	{
		if (files[i]->path == NULL)
			continue;
		check_writable(files[i]);
		if (find_word(&taken, files[i]->path) >= 0)
			fail("\"%s\" is named twice, and one use would overwrite the other", files[i]->path);
		(void) list_add(&taken, files[i]->path);
	}
}

static bool
write_plot(OutputFile *file, const Results *results)
{
	StringInfo script = makeStringInfo();
	StringInfo drawn = makeStringInfo();
	StringInfo picture = makeStringInfo();
	Child gnuplot = {0};

	write_plot_script(script, results);
	gnuplot.input = script->data;
	(void) list_add(&gnuplot.arguments, "gnuplot");
	(void) list_add(&gnuplot.arguments, "--default-settings");
	if (!run_child(&gnuplot, drawn))
		return false;
	finish_picture(picture, drawn->data);
	return write_whole_file(file, picture);
}

/* Tries every output, whichever fail.  Files come first: a pipe may be closed or full. */
static bool
write_outputs(Options *options, const Results *results)
{
	StringInfo text = makeStringInfo();
	bool all_written = true;

	if (options->json.path != NULL)
	{
		write_result(text, &results->items[0]);
		all_written &= write_whole_file(&options->json, text);
	}
	if (options->csv.path != NULL)
	{
		resetStringInfo(text);
		write_csv(text, results);
		all_written &= write_whole_file(&options->csv, text);
	}
	if (options->plot.path != NULL)
		all_written &= write_plot(&options->plot, results);

	resetStringInfo(text);
	if (results->count == 1)
		write_text_report(text, &results->items[0]);
	else
		write_side_by_side(text, results);
	if (fputs(text->data, stdout) >= 0 && fflush(stdout) == 0)
		return all_written;
	tell("error", "could not write to standard output: %m");
	return false;
}

static int
verdict_status(const Results *results)
{
	int status = EXIT_SUCCESS;

	for_each(result, results)
	{
		if (!has_verdicts(&result->sections.items[0]))
			fail("--fail-if-slower needs results with verdicts");
		if (count_verdicts(result, VERDICT_SLOWER) > 0)
			return EXIT_SLOWER;
		if (count_verdicts(result, VERDICT_UNDECIDED) > 0 || !result->complete)
			status = EXIT_UNDECIDED;
	}
	return status;
}

/* A patch that gave nothing to measure has a file too, but no rows to show. */
static void
load_results(const Words *paths, Results *results)
{
	for_each(path, paths)
	{
		Result result = load_result(*path);
		StringInfo text = makeStringInfo();

		if (result.not_measured == NULL)
			(void) list_add(results, result);
		else
			write_not_measured(text, &result);
		fputs(text->data, stdout);
	}
	if (results->count == 0)
		leave(EXIT_SUCCESS);
}

int
main(int argc, char **argv)
{
	Results results = {0};
	Options options;
	bool cut_short = false;
	bool written;

	guard_exit_status();
	guard_output();
	pg_logging_init(argv[0]);
	options = parse_options(argc, argv);
	check_outputs(&options);

	if (options.command == COMMAND_REPORT)
		load_results(&options.operands, &results);
	else
	{
		Agenda agenda = make_agenda(&options);

		cut_short = !list_add(&results, measure(&agenda, &options))->complete;
	}

	written = results.items[0].sections.count > 0 && write_outputs(&options, &results);
	if (cut_short && interrupted)
	{
		tell(NULL, "interrupted");
		leave(EXIT_INTERRUPTED);
	}
	if (cut_short || !written)
		exit_with_error();
	leave(options.fail_if_slower ? verdict_status(&results) : EXIT_SUCCESS);
}
