/*
 * text_report.c
 *	  Results as text for a mail.
 *
 * The short report is what a reader of the list acts on: what was measured where,
 * the answers, and a table each of timings, of simulated runs and of counts.
 * The full one adds every figure that the result has.
 */
#include "postgres_fe.h"

#include <math.h>

#include "support/values.h"
#include "report/layout.h"
#include "report/reports.h"
#include "report/text_parts.h"

static void
put_head(StringInfo out, const Results *results, const Result *result, bool full)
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
	put_patch(out, indent, result, result > results->items && !full ? result - 1 : NULL);
	if (*machine != '\0')
		put_wrapped(out, psprintf("%sMachine: ", indent), machine);
	put_settings(out, psprintf("%sSettings: ", indent), result, full);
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
put_answers_of_each(StringInfo out, const Results *results)
{
	for_each(result, results)
	{
		StringInfo answers = makeStringInfo();

		put_answers(answers, result);
		if (answers->len > 0 && results->count == 1)
			appendStringInfo(out, "\nAnswers\n%s", answers->data);
		else if (answers->len > 0)
			appendStringInfo(out, "\nAnswers for %s\n%s", candidate_name(results, result, NULL),
							 answers->data);
	}
}

static void
put_short_report(StringInfo out, const Results *results, bool full)
{
	const Result *first = &results->items[0];
	Shown shown = {0};

	for_each(result, results)
		put_head(out, results, result, full);
	put_answers_of_each(out, results);
	if (results->count == 1 && has_single_rates(first->sections.items))
	{
		end_line(out);
		put_rates(out, first);
	}
	else
		put_sheet(out, results, &shown);
	for_each(result, results)
	{
		const char *lead =
			results->count > 1 ? psprintf("%s: ", result_letter(results, result)) : "";

		put_simulation(out, result, lead, &shown);
		put_counts_table(out, result, lead, full, &shown);
		put_spots(out, result, full);
	}
	put_row_meanings(out, results, full);
	put_warnings(out, results, full);
	put_legend(out, results, shown);

	/* A patch's two servers differ by the patch.  Any others must show how they differ. */
	if (first->patch.count == 0 && first->candidate_environment.count > 0 && results->count == 1)
	{
		Environments environments = environments_of(results);

		put_differences(out, &environments);
	}
	appendStringInfoString(out, "\nTo repeat:\n");
	for_each(result, results)
		put_command(out, &result->command);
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

	put_short_report(out, &results, full);
	for_each(result, &results)
		put_cpu_notes(out, result, full);
	for_each(result, &results)
		for_each(section, &result->sections)
			put_profile(out, result, section);
	if (full)
		put_details(out, &results);
}
