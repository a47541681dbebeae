/*
 * spinbench.c
 *	  The client: options -> agenda -> rounds on the servers -> result -> reports.
 *	  It has no lock code, and shares its scheduler and its statistics with the
 *	  extension.
 */
#include "postgres_fe.h"

#include "common/logging.h"

#include "cli/command_line.h"
#include "experiment/agenda.h"
#include "report/reports.h"
#include "support/child.h"
#include "support/errors.h"
#include "support/signals.h"
#include "support/text_file.h"

/* For a patched server to answer a query that should take a moment. */
#define SET_UP_PATIENCE_NS (120 * NANOS_PER_SEC)

static bool
write_plot(OutputFile *file, const Results *results)
{
	StringInfo script = makeStringInfo();
	StringInfo drawn = makeStringInfo();
	StringInfo picture = makeStringInfo();
	Child gnuplot = {0};
	bool as_png = has_suffix(file->path, ".png");

	write_plot_script(script, results, as_png);
	gnuplot.input = script->data;
	(void) list_add(&gnuplot.arguments, "gnuplot");
	(void) list_add(&gnuplot.arguments, "--default-settings");
	if (!run_child(&gnuplot, drawn))
		return false;
	if (!as_png)
		finish_picture(picture, drawn->data);
	return write_whole_file(file, as_png ? drawn : picture);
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
	write_text_report(text, results, options->full);
	if (fputs(text->data, stdout) >= 0 && fflush(stdout) == 0)
		return all_written;
	tell("error", "could not write to standard output: %m");
	return false;
}

/* "asked" is for --fail-if-slower.  A patch that gave nothing to measure is no slower. */
static int
exit_status(const Results *results, bool asked)
{
	int status = EXIT_SUCCESS;

	for_each(result, results)
		if (result->broken.count > 0)
			return EXIT_ERROR;
	for_each(result, results)
	{
		if (result->sections.count == 0 || result->sections.items[0].cpu != NULL || !asked)
			continue;
		if (!has_verdicts(&result->sections.items[0]))
			fail("--fail-if-slower needs results with verdicts");
		if (count_verdicts(result, VERDICT_SLOWER) > 0)
			return EXIT_SLOWER;
		if (count_verdicts(result, VERDICT_UNDECIDED) > 0 || !result->complete)
			status = EXIT_UNDECIDED;
	}
	return status;
}

static Options options;
static Agenda agenda;

static const char *
name_of_running_row(void)
{
	const RunningRow *row = agenda.running;
	const Section *section = row != NULL ? section_of(&agenda, row) : NULL;

	if (section == NULL)
		return NULL;
	return psprintf("%s at %d %s%s", section->name, row->workers,
					section->type == SECTION_PGBENCH ? "client" : "worker",
					row->workers > 1 ? "s" : "");
}

/* Rates from a patched server that goes wrong must not be reported, so the tool judges a fault first. */
static void
hand_fault_to_tool(void)
{
	const Fault *fault = &first_fault;
	OutputFile file = {options.plan.fault_file};
	StringInfo text = makeStringInfo();

	if (fault->session == NULL || file.path == NULL)
		return;
	agenda.result.broken = (Facts){5,
								   (Fact[]){{"host", PQhost(fault->session->connection)},
											{"row", name_of_running_row()},
											{"what", fault->what},
											{"sqlstate", fault->sqlstate},
											{"context", fault->context}}};
	drop_empty_sections(&agenda.result);
	write_result(text, &agenda.result);
	check_writable(&file);
	(void) write_whole_file(&file, text);
	exit_with_error();
}

static Result
carry_out_command(void)
{
	before_giving_up = hand_fault_to_tool;
	if (options.plan.fault_file != NULL)
		longest_silence_ns = SET_UP_PATIENCE_NS;
	make_agenda(&agenda, &options);
	if (agenda.rows.count > 0)
		measure(&agenda, &options);
	else if (options.dry_run && agenda.result.not_measured == NULL &&
			 agenda.result.broken.count == 0)
		leave(EXIT_SUCCESS);
	if (!agenda.result.complete)
		hand_fault_to_tool();
	list_append(&agenda.result.sections, &options.plan.result.sections);
	drop_empty_sections(&agenda.result);
	return agenda.result;
}

int
main(int argc, char **argv)
{
	Results results = {0};
	bool cut_short = false;
	bool written = false;

	guard_exit_status();
	guard_output();
	pg_logging_init(argv[0]);
	options = read_command_line(argc, argv);
	if (options.plot.path != NULL && !program_runs("gnuplot"))
		fail("--plot needs gnuplot on PATH (on Debian: gnuplot-nox)");

	if (options.command == COMMAND_TRACE)
	{
		trace_row(&options);
		leave(EXIT_SUCCESS);
	}
	if (options.command != COMMAND_REPORT)
		cut_short = !list_add(&results, carry_out_command())->complete;
	else
		for_each(path, &options.operands)
			(void) list_add(&results, load_result(*path));

	if (!cut_short || agenda.result.sections.count + agenda.result.broken.count > 0)
		written = write_outputs(&options, &results);
	if (cut_short && interrupted)
	{
		tell(NULL, "interrupted");
		leave(EXIT_INTERRUPTED);
	}
	if (cut_short || !written)
		exit_with_error();
	leave(exit_status(&results, options.fail_if_slower));
}
