/*
 * text_report.c
 *	  One result as text for a mail.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/values.h"
#include "report/layout.h"
#include "report/reports.h"
#include "report/text_parts.h"

static void
put_patch(StringInfo out, const Result *result)
{
	for_each(fact, &result->patch)
		put_wrapped(out, psprintf("%s: ", fact->name), fact->value);
}

void
write_not_measured(StringInfo out, const Result *result)
{
	appendStringInfoString(out, "Nothing was measured.\n");
	put_patch(out, result);
	put_wrapped(out, "", result->not_measured);
}

static void
put_head(StringInfo out, const Result *result)
{
	put_wrapped(
		out, "spinbench ",
		psprintf("%s, %s", printable(result->spinbench_version), printable(result->started)));
	if (*printable(result->label) != '\0')
		put_wrapped(out, "Label: ", result->label);
	put_patch(out, result);
	if (!result->complete)
		put_wrapped(out, "",
					"INCOMPLETE: the command was cut short, and this is what it had so far.");
}

static void
put_line_latency(StringInfo out, const Facts *distances)
{
	if (distances->count > 0)
		appendStringInfoString(out, "\nPassing a cache line between two CPUs, for a few pairs\n");
	for_each(each, distances)
		put_wrapped(out, "  ",
					psprintf("%s%s: %s ns",
							 strcmp(each->name, "remote") == 0 || strcmp(each->name, "unknown") == 0
								 ? ""
								 : "same ",
							 each->name, printable(each->value)));
}

static bool
has_section(const Result *result, bool of_pgbench)
{
	for_each(section, &result->sections)
		if ((section->type == SECTION_PGBENCH) == of_pgbench)
			return true;
	return false;
}

static void
put_legend(StringInfo out, const Result *result)
{
	const Section *first = &result->sections.items[0];
	StringInfo text = makeStringInfo();

	if (has_section(result, false))
		appendStringInfoString(
			text,
			"A rate counts lock acquisitions per second by all workers together. Workers are background workers, not SQL clients. Each holds the lock for hold_ns, then works for think_ns without it; \"tight\" means that it does nothing else, and pin says which CPUs they take. ");
	if (has_section(result, true))
		appendStringInfoString(text,
							   "With pgbench, a rate counts successful transactions per second. ");
	if (result->patch.count > 0)
		appendStringInfoString(
			text,
			"The baseline is the base and the candidate is the patch. Fairness is 1 if all workers did equally much, and cpu/op is their CPU time for an acquisition. Waits are from one short run of each side, with no interval; a spinlock's are of contended acquisitions only. ");
	appendStringInfoString(text, "k is a thousand and M a million. ");

	if (has_verdicts(first))
		appendStringInfo(
			text,
			"The change is the candidate's rate against the baseline's, and \"a -> b\" gives the baseline first. The confidence of %g%% is for all intervals jointly; \"same\" means within %g%%.",
			100 * result->confidence, result->margin_pct);
	else if (first->type == SECTION_SWEEP)
		appendStringInfoString(text, "Low and high bound a 95% interval for each row on its own.");
	else
		appendStringInfoString(
			text, "A single run has no interval; to compare locks, use spinbench compare.");
	if (first->type != SECTION_RUN && isfinite(result->period_seconds))
		appendStringInfo(
			text,
			" The intervals cover the %s over which each row's rounds were spread; at another time the machine may differ by more.",
			format_duration(result->period_seconds));
	appendStringInfoString(out, "\nHow to read this\n");
	put_wrapped(out, "  ", text->data);
}

void
write_text_report(StringInfo out, const Result *result)
{
	Environments environments = {0};
	Facts notes = {0};

	put_head(out, result);
	put_answers(out, result);
	add_environment(&environments, "baseline", &result->environment);
	add_environment(&environments, "candidate", &result->candidate_environment);
	put_environments(out, &environments);
	put_line_latency(out, &result->line_latency);
	for_each(section, &result->sections)
		put_section(out, result, section, &notes);
	put_legend(out, result);
	put_notes(out, &notes);
	appendStringInfoString(out, "\nTo repeat:\n");
	put_command(out, &result->command);
}
