/*
 * legend.c
 *	  What follows the table of a short report: what each row stands for, the
 *	  warnings, and how to read the figures.  Each speaks only of what is shown.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/text_parts.h"

#define MOST_MEANINGS 100
#define MOST_WARNING_CODES 64

/* These say that a figure may be wrong, not only what lies behind it. */
static const WarningCode grave_warnings[] = {WARN_busy_machine,	  WARN_steal,
											 WARN_throttled,	  WARN_short_run,
											 WARN_assert_build,	  WARN_header_mismatch,
											 WARN_overlap,		  WARN_failed_transactions,
											 WARN_different_data, WARN_unoptimized_build,
											 WARN_misplaced_lock, WARN_no_progress,
											 WARN_unproven,		  WARN_one_instance,
											 WARN_one_layout,	  WARN_same_binary};

static const char *
meaning_of(const Result *result, const Section *section)
{
	Axes axes = section_axes(section);

	if (section->stands_for != NULL)
		return section->stands_for;
	if (section->type == SECTION_COMPARE && section->title != NULL && result->patch.count == 0)
		return section->title;
	return workload_phrase(section, &axes);
}

static void
put_pgbench(StringInfo out, const Section *section, bool full)
{
	StringInfo command = makeStringInfo();

	appendStringInfoString(command, "pgbench");
	for_each(word, &section->pgbench_command)
		appendStringInfo(command, " %s", *word);
	put_wrapped(out, "    command: ", elided(command->data, 4 * LINE_WIDTH));
	put_script(out, "    script: ", section->pgbench_script, full ? 100 : 14);
	for (int i = 0; i < Min(section->rows.count, MOST_MEANINGS) && section->version == NULL; i++)
	{
		const ResultRow *row = &section->rows.items[i];

		if (row->verdict == VERDICT_UNDECIDED)
			put_wrapped(out, "    ",
						psprintf("At %s, %s.", count_phrase(section, row),
								 what_would_decide(section, row)));
	}
}

void
put_row_meanings(StringInfo out, const Results *results, bool full)
{
	Words said = {0};

	for_each(result, results)
	{
		for_each(section, &result->sections)
		{
			const char *label = section_label(result, section);
			const char *meaning = meaning_of(result, section);
			const char *line = psprintf("%s: %s", label, meaning);

			if (section->against != NULL || (*meaning == '\0' && !section->pgbench_script) ||
				said.count == MOST_MEANINGS || find_word(&said, line) >= 0)
				continue;
			if (said.count == 0)
				end_line(out);
			(void) list_add(&said, line);
			if (has_single_rates(section) && section->stands_for == NULL)
				put_wrapped(out, "  workload: ", meaning);
			else
				put_wrapped(out, "  ", line);
			if (section->pgbench_script != NULL)
				put_pgbench(out, section, full);
		}
	}
}

static bool
is_grave(const char *code)
{
	for (size_t i = 0; i < lengthof(grave_warnings); i++)
		if (strcmp(code, warning_texts[grave_warnings[i]].code) == 0)
			return true;
	return false;
}

/* The rows that carry a warning. */
typedef struct Warned
{
	const char *meaning;
	int rows;
	Words labels;
} Warned;

static int
gather_warnings(const Results *results, Words *codes, Warned *warned)
{
	int rows = 0;

	for_each(result, results)
	{
		for_each(section, &result->sections)
		{
			for (int i = 0;
				 i < section->rows.count && section->against == NULL && is_timed(section);
				 i++, rows++)
			{
				for_each(code, &section->rows.items[i].warnings)
				{
					int number = codes->count < MOST_WARNING_CODES ? intern_word(codes, *code)
																   : find_word(codes, *code);

					if (number < 0)
						continue;
					warned[number].meaning = find_fact(&result->warnings, *code);
					if (warned[number].rows++ < MOST_MEANINGS && result->sections.count > 1)
						intern_word(&warned[number].labels, section_label(result, section));
				}
			}
		}
	}
	return rows;
}

/* Grave warnings come first, and are always spelt out. */
void
put_warnings(StringInfo out, const Results *results, bool full)
{
	Warned warned[MOST_WARNING_CODES] = {0};
	Words codes = {0};
	Words only_named = {0};
	int rows = gather_warnings(results, &codes, warned);

	if (codes.count > 0)
		end_line(out);
	for (int grave = 1; grave >= 0; grave--)
	{
		for (int i = 0; i < codes.count; i++)
		{
			const char *lead;

			if (is_grave(codes.items[i]) != grave)
				continue;
			lead = psprintf(
				"%s in %s", codes.items[i],
				warned[i].labels.count > 0 && warned[i].labels.count <= 2 && warned[i].rows < rows
					? some_of(&warned[i].labels, 2)
					: psprintf("%d of %d row%s", warned[i].rows, rows, rows == 1 ? "" : "s"));
			if (full || grave)
				put_wrapped(out, grave ? "  Caution: " : "  Note: ",
							psprintf("%s: %s", lead, warned[i].meaning));
			else
				(void) list_add(&only_named, lead);
		}
	}
	if (only_named.count > 0)
		put_wrapped(
			out, "  Notes: ",
			psprintf("%s; --full explains them.", some_of(&only_named, MOST_WARNING_CODES)));
}

static Shown
with_kinds_of_row(Shown shown, const Results *results)
{
	for_each(result, results)
	{
		for_each(section, &result->sections)
		{
			const ResultSide *sides = section->rows.items[0].sides;

			shown.verdicts |= has_verdicts(section);
			shown.sweeps |= section->type == SECTION_SWEEP;
			shown.runs |= section->type == SECTION_RUN;
			shown.latencies |=
				section->type == SECTION_SWEEP && !isnan(sides[0].figures.latency_p50_ns);
		}
	}
	return shown;
}

static void
explain_counts(StringInfo text, const Result *result, const Shown *shown)
{
	if (isnan(result->traced_workers))
		appendStringInfoString(text, "Counts are for one uncontended operation");
	else
		appendStringInfo(text, "Counts are for one operation, while %.0f workers go one at a time",
						 result->traced_workers);
	appendStringInfo(text, "%s. ",
					 shown->varying_counts ? "; ~ marks one that varies a little" : "");
	if (!isnan(result->traced_workers))
		appendStringInfoString(
			text,
			"A cache line is moved when it must come from another CPU, and falsely shared if the two use different bytes of it. "
			"A visit is a return to the line that is most in demand. ");
}

void
put_legend(StringInfo out, const Results *results, Shown shown)
{
	const Result *first = &results->items[0];
	StringInfo text = makeStringInfo();

	shown = with_kinds_of_row(shown, results);
	if (shown.verdicts)
		appendStringInfo(text, "A change is in operations per second, against the %s%s. ",
						 first->patch.count > 0 ? "base" : "baseline",
						 shown.columns ? ", in percent +- its interval; ? is undecided" : "");
	if (shown.verdicts && results->count == 1)
		appendStringInfo(text, "With %g%% confidence, every interval holds the true change. ",
						 100 * first->confidence);
	if (shown.sweeps || shown.runs)
		appendStringInfoString(text,
							   "A rate counts operations per second by all workers together. ");
	if (shown.sweeps)
		appendStringInfoString(text, "Each has a 95% interval of its own. ");
	if (shown.runs)
		appendStringInfoString(text,
							   "A single run has no interval; to compare, use spinbench compare. ");
	if (shown.latencies && !shown.columns)
		appendStringInfoString(
			text,
			"p50 and p99 are one operation's latency, and a wait is a share of the workers' time. ");
	if (results->count > 1)
		appendStringInfoString(
			text, "The files were measured apart, so a difference between them has no interval. ");
	if (shown.simulation)
		appendStringInfoString(
			text,
			"Simulated figures come from the real server on a model of a large machine, and no such machine has confirmed them. "
			"A range spans 8 runs, on 1 or 2 sockets. Failed compare-and-swaps (CAS), spins and sleeps are for one operation. ");
	if (shown.counts)
		explain_counts(text, first, &shown);
	if (shown.n)
		appendStringInfoString(text, "n is the number of workers or clients. ");
	if (shown.stresses)
		appendStringInfoString(text,
							   "A row with a * is a stress test, and stands for no real load.");
	end_line(out);
	put_wrapped(out, "  ", text->data);
}
