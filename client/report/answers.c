/*
 * answers.c
 *	  The few sentences with which a report opens.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/text_parts.h"

/* Of gains, and again of losses; the tables have the rest. */
#define MOST_FINDINGS 4

/* The large effects of lock patches have needed about so many. */
#define MANY_CPUS 32

typedef struct Finding
{
	const Section *section;
	const ResultRow *row;
} Finding;

typedef LIST_OF(Finding) Findings;

/* These say that a figure may be wrong, not only what lies behind it. */
static const WarningCode grave_warnings[] = {WARN_busy_machine,	  WARN_steal,
											 WARN_throttled,	  WARN_short_run,
											 WARN_assert_build,	  WARN_header_mismatch,
											 WARN_overlap,		  WARN_failed_transactions,
											 WARN_different_data, WARN_unoptimized_build,
											 WARN_misplaced_lock};

/* Rounded up, so that the claim stays true. */
static const char *
as_bound(double percent)
{
	return percent < 100 ? psprintf("%.1f%%", ceil(10 * percent) / 10)
						 : psprintf("%.3g%%", ceil(percent));
}

static double
largest_change(const ResultRow *row)
{
	return isnan(row->low_pct + row->high_pct) ? INFINITY : fmax(-row->low_pct, row->high_pct);
}

const char *
what_is_ruled_out(const ResultRow *row)
{
	if (largest_change(row) >= 1000)
		return "nothing is ruled out";
	return psprintf("no change beyond %s", as_bound(largest_change(row)));
}

/* The surest first: by the end of the interval that is nearer to zero. */
static int
compare_findings(const void *left, const void *right)
{
	const ResultRow *one = ((const Finding *) left)->row;
	const ResultRow *other = ((const Finding *) right)->row;
	double a = fmin(fabs(one->low_pct), fabs(one->high_pct));
	double b = fmin(fabs(other->low_pct), fabs(other->high_pct));

	return (a < b) - (a > b);
}

static Findings
rows_with(const Result *result, VerdictKind verdict, bool control)
{
	Findings findings = {0};

	for_each(section, &result->sections)
		for_each(row, &section->rows)
			if (has_verdicts(section) && section->control == control &&
				row->verdict == (int) verdict)
				(void) list_add(&findings, (Finding){section, row});
	return findings;
}

static const char *
where(const Result *result, const Finding *finding)
{
	Axes axes = section_axes(finding->section);
	const char *place = row_place(finding->section, &axes, finding->row);
	const char *fields = unusual_fields(finding->row, &axes);

	if (result->patch.count > 0 && finding->section->title != NULL)
		return psprintf("at %s in \"%s\"", place, shortened(finding->section->title, LINE_WIDTH));
	return psprintf("at %s%s%s", place, *fields ? " with " : "", fields);
}

static void
put_finding(StringInfo out, const Result *result, const Finding *finding)
{
	const ResultRow *row = finding->row;
	const char *baseline = shortened(row->sides[0].lock, 2 * LINE_WIDTH);
	const char *candidate = shortened(row->sides[1].lock, 2 * LINE_WIDTH);

	if (result->patch.count > 0 || strcmp(baseline, candidate) == 0)
	{
		baseline = result->patch.count > 0 ? "the base" : "the baseline";
		candidate = result->patch.count > 0 ? "The patch" : "The candidate";
	}
	put_wrapped(out, "  - ",
				psprintf("%s is %s than %s %s: its rate is %s %s (interval %s to %s).", candidate,
						 verdict_names[row->verdict], baseline, where(result, finding),
						 as_change(row->change_pct) + 1, row->change_pct > 0 ? "higher" : "lower",
						 as_change(row->low_pct), as_change(row->high_pct)));
}

static const char *
as_rows(int count)
{
	return psprintf("%d row%s", count, count == 1 ? "" : "s");
}

static void
put_differences(StringInfo out, const Result *result, VerdictKind verdict)
{
	Findings findings = rows_with(result, verdict, false);

	list_sort(&findings, compare_findings);
	for (int i = 0; i < Min(findings.count, MOST_FINDINGS); i++)
		put_finding(out, result, &findings.items[i]);
	if (findings.count > MOST_FINDINGS)
		put_wrapped(out, "  - ",
					psprintf("The tables below have %s more with the verdict \"%s\".",
							 as_rows(findings.count - MOST_FINDINGS), verdict_names[verdict]));
}

/* Names the rows if they are few. */
static const char *
in_rows(const Result *result, const Findings *findings)
{
	const char *places;

	if (findings->count == 0 || findings->count > 2 ||
		(result->sections.count > 1 && result->patch.count == 0))
		return psprintf("in %s", as_rows(findings->count));
	places = where(result, &findings->items[0]);
	return findings->count == 1 ? places
								: psprintf("%s and %s", places, where(result, &findings->items[1]));
}

static const ResultRow *
widest_row(const Findings *findings, const ResultRow *widest)
{
	for_each(finding, findings)
		if (widest == NULL || largest_change(finding->row) > largest_change(widest))
			widest = finding->row;
	return widest;
}

static void
put_undecided(StringInfo out, const Result *result)
{
	Findings findings = rows_with(result, VERDICT_UNDECIDED, false);
	const ResultRow *widest = widest_row(&findings, NULL);

	if (widest != NULL)
		put_wrapped(
			out, "  - ",
			psprintf("It is undecided which is faster %s, which does not mean equal; %s%s%s.",
					 in_rows(result, &findings),
					 findings.count > 1 ? "in the least precise one, " : "",
					 largest_change(widest) < 1000 ? "there is " : "", what_is_ruled_out(widest)));
}

static void
put_control(StringInfo out, const Result *result)
{
	Findings same = rows_with(result, VERDICT_SAME, true);
	Findings undecided = rows_with(result, VERDICT_UNDECIDED, true);
	const ResultRow *widest = widest_row(&undecided, widest_row(&same, NULL));

	if (rows_with(result, VERDICT_FASTER, true).count +
			rows_with(result, VERDICT_SLOWER, true).count >
		0)
		put_wrapped(
			out, "  - ",
			"CAUTION: the control, with the same code on both sides, shows a difference. Distrust any change here that is no larger than the control's.");
	else if (widest != NULL)
		put_wrapped(
			out, "  - ",
			psprintf("The control, with the same code on both sides, shows no difference (%s).",
					 what_is_ruled_out(widest)));
}

/* A patch's report is mailed to readers who will think of their own machines. */
static void
put_machine_size(StringInfo out, const Result *result)
{
	const char *text = find_fact(&result->environment, "usable_cpus");
	long cpus = text != NULL ? strtol(text, NULL, 10) : 0;

	if (result->patch.count > 0 && cpus > 0 && cpus < MANY_CPUS)
		put_wrapped(out, "  - ",
					psprintf("This machine has only %ld CPU%s; a large one may differ.", cpus,
							 cpus == 1 ? "" : "s"));
}

static void
put_cautions(StringInfo out, const Result *result)
{
	StringInfo codes = makeStringInfo();

	for (size_t i = 0; i < lengthof(grave_warnings); i++)
	{
		int count = 0;
		int rows = 0;

		for_each(section, &result->sections)
		{
			rows += section->rows.count;
			for_each(row, &section->rows)
				count += row_warns(row, grave_warnings[i]);
		}
		if (count > 0)
			appendStringInfo(codes, "%s%s in %d of %s", codes->len > 0 ? ", " : "",
							 warning_texts[grave_warnings[i]].code, count, as_rows(rows));
	}
	if (codes->len > 0)
		put_wrapped(out, "  - ", psprintf("Read the notes before quoting this: %s.", codes->data));
}

static void
put_verdicts(StringInfo out, const Result *result)
{
	Findings same = rows_with(result, VERDICT_SAME, false);
	bool faster = rows_with(result, VERDICT_FASTER, false).count > 0;
	bool slower = rows_with(result, VERDICT_SLOWER, false).count > 0;

	put_differences(out, result, VERDICT_FASTER);
	put_differences(out, result, VERDICT_SLOWER);
	if (!faster || !slower)
		put_wrapped(out, "  - ",
					faster		 ? "No row shows a loss."
						: slower ? "No row shows a gain."
								 : "No row shows a gain or a loss.");
	if (same.count > 0)
		put_wrapped(out, "  - ",
					psprintf("The two sides are within %g%% of each other %s.", result->margin_pct,
							 in_rows(result, &same)));
	put_undecided(out, result);
	put_control(out, result);
	put_machine_size(out, result);
}

/* Rates have no verdict, so this only says where the highest was. */
static void
put_highest_rate(StringInfo out, const Section *section)
{
	const ResultRow *best = &section->rows.items[0];

	for_each(row, &section->rows)
		if (row->sides[0].figures.ops_per_sec > best->sides[0].figures.ops_per_sec)
			best = row;
	put_wrapped(out, "  - ",
				psprintf("%s made %s acquisitions a second at %s%s.",
						 shortened(best->sides[0].lock, 2 * LINE_WIDTH),
						 as_count(best->sides[0].figures.ops_per_sec), count_phrase(section, best),
						 section->rows.count > 1 ? ", the highest rate measured" : ""));
}

void
put_answers(StringInfo out, const Result *result)
{
	appendStringInfoString(out, "\nAnswers\n");
	if (has_verdicts(&result->sections.items[0]))
		put_verdicts(out, result);
	else
		put_highest_rate(out, &result->sections.items[0]);
	put_cautions(out, result);
}
