/*
 * text_report.c
 *	  Results as text for a mail.
 *
 * The short report is what a reader of the list acts on: what was measured where,
 * the answers, and a table each of timings and of counts.  The full one adds every figure that the result has.
 */
#include "postgres_fe.h"

#include <math.h>

#include "support/values.h"
#include "report/layout.h"
#include "report/reports.h"
#include "report/text_parts.h"

/* The short report has at most so many lines for up to 20 rows, and one more for each further row. */
#define SCREEN_LINES 60
#define SCREEN_ROWS 20

static void
put_head(StringInfo out, const Results *results, const Result *result, Brevity brevity)
{
	bool one_of_several = results->count > 1;
	const char *indent = one_of_several ? "  " : "";
	const char *period = isfinite(result->period_seconds)
		? psprintf(", over %s", format_duration(result->period_seconds))
		: "";
	const char *machine = machine_phrase(result);

	put_wrapped(out, one_of_several ? psprintf("%s: ", result_letter(results, result)) : "",
				psprintf("spinbench %s, %s%s", printable(result->spinbench_version),
						 printable(result->started), period));
	if (*printable(result->label) != '\0')
		put_wrapped(out, psprintf("%sLabel: ", indent), result->label);
	if (!result->complete)
		put_wrapped(out, indent,
					"INCOMPLETE: the command was cut short, and this is what it had so far.");
	put_patch(out, indent, result, result > results->items && brevity > SAY_ALL ? result - 1 : NULL,
			  one_of_several ? Max(brevity, SAY_LESS) : brevity);
	if (*machine != '\0')
		put_wrapped(out, psprintf("%sMachine: ", indent), machine);
	if (!one_of_several || brevity == SAY_ALL)
		put_settings(out, psprintf("%sSettings: ", indent), result);
}

static Environments
environments_of(const Results *results)
{
	Environments environments = {0};

	for_each(result, results)
	{
		const char *name = result_letter(results, result);
		bool alone = results->count == 1;

		add_environment(&environments, alone ? "baseline" : name, &result->environment);
		add_environment(&environments, alone ? "candidate" : psprintf("%s's candidate", name),
						&result->candidate_environment);
	}
	return environments;
}

static void
put_answers_of_each(StringInfo out, const Results *results, Brevity brevity)
{
	for_each(result, results)
	{
		StringInfo answers = makeStringInfo();

		put_answers(answers, result, brevity);
		if (answers->len > 0 && results->count == 1)
			appendStringInfo(out, "\nAnswers\n%s", answers->data);
		else if (answers->len > 0)
			appendStringInfo(out, "\nAnswers for %s\n%s", candidate_name(results, result, NULL),
							 answers->data);
	}
}

/* Returns the number of rows in its table. */
static int
put_counts(StringInfo out, const Results *results, const Result *result, Brevity brevity,
		   Shown *shown)
{
	const char *lead = results->count > 1 ? psprintf("%s: ", result_letter(results, result)) : "";
	int rows = put_counts_table(out, result, lead, shown);
	Sections sections = counted_sections(result);

	for_each(section, &sections)
		if ((*section)->type == SECTION_COUNTS)
			put_busy_table(out, result, *section);
	put_spots(out, result, brevity);
	return rows;
}

/* Returns the number of rows in its tables. */
static int
put_short_report(StringInfo out, const Results *results, Brevity brevity)
{
	const Result *first = &results->items[0];
	Shown shown = {0};
	int rows = 0;

	for_each(result, results)
		put_head(out, results, result, brevity);
	if (results->count == 1 || brevity == SAY_ALL)
		put_answers_of_each(out, results, brevity);
	if (results->count == 1 && has_single_rates(first->sections.items))
	{
		end_line(out);
		put_rates(out, first);
		for_each(section, &first->sections)
			rows += section->rows.count;
	}
	else
		rows = put_sheet(out, results, &shown);
	for_each(result, results)
		rows += put_counts(out, results, result, brevity, &shown);
	put_row_meanings(out, results, brevity);
	put_warnings(out, results, brevity);
	put_legend(out, results, shown, brevity);

	/* A patch's two servers differ by the patch.  Any others must show how they differ. */
	if (first->patch.count == 0 && first->candidate_environment.count > 0 && results->count == 1)
	{
		Environments environments = environments_of(results);

		put_differences(out, &environments);
	}
	if (results->count == 1 || brevity == SAY_ALL)
	{
		appendStringInfoString(out, "\nTo repeat:\n");
		for_each(result, results)
			put_command(out, &result->command);
	}
	return rows;
}

static void
put_line_latency(StringInfo out, const Facts *facts)
{
	Facts distances = in_usual_order(facts);

	if (distances.count > 0)
		appendStringInfoString(out, "\nPassing a cache line between two CPUs, for a few pairs\n");
	for_each(each, &distances)
	{
		bool shares_nothing =
			strcmp(each->name, "remote") == 0 || strcmp(each->name, "unknown") == 0;

		put_wrapped(out, "  ",
					psprintf("%s%s: %s ns", shares_nothing ? "" : "same ", each->name,
							 printable(each->value)));
	}
}

static void
put_details(StringInfo out, const Results *results)
{
	Environments environments = environments_of(results);
	Facts notes = {0};

	put_environments(out, &environments);
	if (results->count > 1 || results->items[0].patch.count > 0)
		put_differences(out, &environments);
	for_each(result, results)
	{
		put_line_latency(out, &result->line_latency);
		for_each(section, &result->sections)
			put_section(out,
						results->count > 1 ? psprintf("%s: ", result_letter(results, result)) : "",
						result, section, &notes);
	}
	put_notes(out, &notes);
}

void
write_text_report(StringInfo out, const Results *all, bool full)
{
	StringInfo report = makeStringInfo();
	Results results = {0};

	for_each(result, all)
	{
		if (result->sections.count > 0 && result->broken.count == 0)
			(void) list_add(&results, *result);
		else
			write_report_without_rows(out, result);
	}
	if (results.count == 0)
		return;

	for (Brevity brevity = SAY_ALL; brevity <= SAY_LEAST; brevity++)
	{
		int rows;

		resetStringInfo(report);
		rows = put_short_report(report, &results, brevity);
		if (full || count_lines(report) <= SCREEN_LINES + Max(rows - SCREEN_ROWS, 0))
			break;
	}
	appendBinaryStringInfo(out, report->data, report->len);
	for_each(result, &results)
		put_cpu_notes(out, result, full ? SAY_ALL : SAY_LESS);
	for_each(result, &results)
		for_each(section, &result->sections)
			put_profile(out, result, section);
	if (full)
		put_details(out, &results);
}
