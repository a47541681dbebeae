/*
 * answers.c
 *	  The few sentences with which a report opens.
 */
#include "postgres_fe.h"

#include <math.h>

#include "support/values.h"
#include "report/layout.h"
#include "report/text_parts.h"

/* Of gains, and again of losses; the table has the rest. */
#define MOST_NAMED 4

/* Of what a patch changes, the short report says so many things. */
#define MOST_POINTS 7

#define USELESS_CONTROL_PCT 20

/* The large effects of lock patches have needed about so many. */
#define MANY_CPUS 32

/* Advice to run more instances than this, or for longer, helps nobody. */
#define MOST_ADVISED_INSTANCES 32
#define LONGEST_ADVISED_SECONDS (24 * 3600.0)

void
put_answer(StringInfo out, const char *sentence)
{
	put_wrapped(out, "  - ", sentence);
}

/* As for a Point. */
double
size_of_change(double percent)
{
	return fabs(percent) / (100 + fmax(percent, 0));
}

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
			if ((control ? has_verdicts(section) && section->control : judges_candidate(section)) &&
				row->verdict == (int) verdict)
				(void) list_add(&findings, (Finding){result, section, row});
	return findings;
}

/* Such as "in wal_insert at 8 workers". */
const char *
where(const Finding *finding)
{
	Axes axes = section_axes(finding->section);
	const char *place = row_place(finding->section, &axes, finding->row);

	if (finding->result->sections.count == 1 && finding->result->patch.count == 0)
		return psprintf("at %s", place);
	return psprintf("in %s at %s", section_label(finding->result, finding->section), place);
}

/* Where instances are the samples, their number limits the width however long each is measured. */
const char *
what_would_decide(const Section *section, const ResultRow *row)
{
	bool by_instances = compares_servers(section) && !row_warns(row, WARN_one_instance);
	bool is_narrow_enough =
		row->low_pct * row->high_pct > 0 || fmax(-row->low_pct, row->high_pct) <= row->margin_pct;

	if (row_warns(row, WARN_one_layout) && is_narrow_enough)
		return "only more layouts, as tools/patch links them, can decide it";
	if (row_warns(row, WARN_one_instance) && is_narrow_enough)
		return "only more instances can decide it";
	if (by_instances && row->pairs_needed > MOST_ADVISED_INSTANCES)
		return "it would take over 32 instances, or a quieter machine, to decide it";
	if (by_instances && row->pairs_needed > 0)
		return psprintf(
			"about %.0f instances%s may decide it", row->pairs_needed,
			row->seconds_needed <= LONGEST_ADVISED_SECONDS
				? psprintf(" and a --duration of %s", format_duration(row->seconds_needed))
				: "");
	if (row->seconds_needed <= LONGEST_ADVISED_SECONDS)
		return psprintf("a --duration of about %s may decide it",
						format_duration(row->seconds_needed));
	return "no practical time would decide it";
}

static const char *
as_rows(int count)
{
	return psprintf("%d row%s", count, count == 1 ? "" : "s");
}

/* The surest is given in full, and the next few are named. */
static void
add_differences_in_rate(Points *points, const Result *result, VerdictKind verdict)
{
	Findings findings = rows_with(result, verdict, false);
	const char *baseline = "the base";
	const char *candidate = "The patch";
	Words others = {0};
	const ResultRow *row;

	if (findings.count == 0)
		return;
	list_sort(&findings, compare_findings);
	row = findings.items[0].row;
	if (result->patch.count == 0)
	{
		bool own_names = !same_text(row->sides[0].lock, row->sides[1].lock);

		baseline = own_names ? elided(row->sides[0].lock, LINE_WIDTH) : "the baseline";
		candidate = own_names ? elided(row->sides[1].lock, LINE_WIDTH) : "The candidate";
	}
	for (int i = 1; i < findings.count; i++)
		(void) list_add(&others, i < MOST_NAMED ? where(&findings.items[i]) : "");
	(void) list_add(
		points,
		(Point){size_of_change(row->change_pct),
				psprintf("%s is %s than %s %s: %s (%s)%s%s.", candidate, verdict_names[verdict],
						 baseline, where(&findings.items[0]), as_change(row->change_pct),
						 change_interval(row), others.count > 0 ? "; also " : "",
						 some_of(&others, MOST_NAMED - 1))});
}

static int
largest_first(const void *left, const void *right)
{
	const Point *one = left;
	const Point *other = right;

	return one->size == other->size ? strcmp(one->sentence, other->sentence)
		: one->size < other->size	? 1
									: -1;
}

/* A patch may change how many locks are held, and those fill only the room that is left. */
static void
put_points(StringInfo out, const Result *result)
{
	Points points = {0};
	Points counted = {0};

	if (versions_of(result).count == 0)
	{
		add_differences_in_rate(&points, result, VERDICT_FASTER);
		add_differences_in_rate(&points, result, VERDICT_SLOWER);
	}
	add_simulation_points(&points, result);
	add_count_points(&points, result);
	add_hold_points(&counted, result);
	list_sort(&counted, largest_first);
	for_each(point, &counted)
		if (points.count < MOST_POINTS || point < counted.items + 2)
			(void) list_add(&points, *point);
	list_sort(&points, largest_first);
	for_each(point, &points)
		put_answer(out, point->sentence);
}

static const Finding *
widest_of(const Findings *findings, const Finding *widest)
{
	for_each(finding, findings)
		if (widest == NULL || largest_change(finding->row) > largest_change(widest->row))
			widest = finding;
	return widest;
}

static void
put_the_rest(StringInfo out, const Result *result)
{
	int same = count_verdicts(result, VERDICT_SAME);
	Findings undecided = rows_with(result, VERDICT_UNDECIDED, false);
	const Finding *widest = widest_of(&undecided, NULL);
	const char *unit = versions_of(result).count > 0 ? "cell" : "row";
	StringInfo text = makeStringInfo();

	if (same > 0)
		appendStringInfo(text, "%d %s%s the same to within %g%%. ", same, unit,
						 same == 1 ? " is" : "s are", result->margin_pct);
	if (undecided.count == 1)
		appendStringInfo(text, "It is undecided %s, which does not mean equal: %s; %s.",
						 where(widest), what_is_ruled_out(widest->row),
						 what_would_decide(widest->section, widest->row));
	else if (undecided.count > 1)
		appendStringInfo(
			text, "%d %ss are undecided, which does not mean equal; in the least precise, %s.",
			undecided.count, unit, what_is_ruled_out(widest->row));
	if (text->len > 0)
		put_answer(out, text->data);
}

static void
put_control(StringInfo out, const Result *result)
{
	Findings same = rows_with(result, VERDICT_SAME, true);
	Findings undecided = rows_with(result, VERDICT_UNDECIDED, true);
	const Finding *widest = widest_of(&undecided, widest_of(&same, NULL));

	if (rows_with(result, VERDICT_FASTER, true).count +
			rows_with(result, VERDICT_SLOWER, true).count >
		0)
		put_answer(
			out,
			"CAUTION: the control, with the same code on both sides, shows a difference. Distrust any change here that is no larger than the control's.");
	else if (widest != NULL && largest_change(widest->row) <= USELESS_CONTROL_PCT)
		put_answer(out,
				   psprintf("The control, with the same code on both sides, shows %s.",
							what_is_ruled_out(widest->row)));
}

/* A patch's report is mailed to readers who will think of their own machines. */
static void
put_limits(StringInfo out, const Result *result)
{
	long cpus = strtol(find_fact(&result->environment, "usable_cpus"), NULL, 10);

	if (row_warns(result->sections.items[0].rows.items, WARN_one_instance))
		put_answer(
			out,
			"This compares one running server with another, and not their builds or settings.");
	if (result->patch.count > 0 && cpus > 0 && cpus < MANY_CPUS)
		put_answer(out,
				   psprintf("The timings are from only %ld CPU%s; a large machine may differ.",
							cpus, cpus == 1 ? "" : "s"));
}

static void
put_verdicts(StringInfo out, const Result *result)
{
	bool faster = count_verdicts(result, VERDICT_FASTER) > 0;
	bool slower = count_verdicts(result, VERDICT_SLOWER) > 0;
	Findings controls = rows_with(result, VERDICT_UNDECIDED, true);
	const Finding *control = widest_of(&controls, NULL);

	if (control != NULL && largest_change(control->row) > USELESS_CONTROL_PCT)
		put_answer(
			out,
			psprintf(
				"CAUTION: this run was too noisy or too short to show small changes in speed. Even with the same code on both sides, %s.",
				largest_change(control->row) < 1000
					? psprintf("a change of %s could not be ruled out",
							   as_bound(largest_change(control->row)))
					: "nothing could be ruled out"));
	if (versions_of(result).count > 0)
		put_version_answers(out, result);
	put_points(out, result);
	put_count_remarks(out, result);
	if (!faster || !slower)
		put_answer(out,
				   psprintf("No timed row shows %s.",
							faster		 ? "a loss"
								: slower ? "a gain"
										 : "a gain or a loss"));
	put_the_rest(out, result);
	put_cost_answers(out, result);
	put_control(out, result);
	put_limits(out, result);
}

static const ResultRow *
fastest_row(const Section *section)
{
	const ResultRow *best = &section->rows.items[0];

	for_each(row, &section->rows)
		if (row->sides[0].figures.ops_per_sec > best->sides[0].figures.ops_per_sec)
			best = row;
	return best;
}

/* Rates have no verdict, so this only says where the highest was. */
static void
put_highest_rate(StringInfo out, const Section *section)
{
	const ResultRow *best = fastest_row(section);

	put_answer(out,
			   psprintf("%s made %s operations a second at %s%s.",
						elided(best->sides[0].lock, LINE_WIDTH),
						as_count(best->sides[0].figures.ops_per_sec), count_phrase(section, best),
						section->rows.count > 1 ? ", the highest rate measured" : ""));
}

/* Returns the first row whose rate is surely below that of fewer workers, while each had a CPU. */
static const ResultRow *
row_past_the_peak(const Section *section)
{
	for_each(row, &section->rows)
		for (const ResultRow *fewer = section->rows.items; fewer < row; fewer++)
			if (!row_warns(row, WARN_oversubscribed) && fewer->workers < row->workers &&
				row->sides[0].figures.high < fewer->sides[0].figures.low)
				return row;
	return NULL;
}

/* For a sweep with a section for each path. */
static void
put_scaling(StringInfo out, const Result *result)
{
	int found = 0;

	for_each(section, &result->sections)
	{
		const ResultRow *row =
			section->rows.count <= MAX_LEVELS ? row_past_the_peak(section) : NULL;
		const char *wait = row != NULL ? main_wait(&row->sides[0].wait_events) : "";

		if (row != NULL && found++ < 2 * MOST_NAMED)
			put_answer(out,
					   psprintf("%s slows down at %s, %s%s.", section_label(result, section),
								count_phrase(section, row), *wait ? "waiting for " : "on the CPU",
								wait));
	}
	if (found == 0)
		put_answer(out, "No path is surely slower with more workers, up to the number of CPUs.");
	else if (found > 2 * MOST_NAMED)
		put_answer(out, psprintf("%s more in the table do too.", as_rows(found - 2 * MOST_NAMED)));
}

void
put_answers(StringInfo out, const Result *result)
{
	const Section *first = &result->sections.items[0];

	if (has_verdicts(first))
		put_verdicts(out, result);
	else if (!is_timed(first))
	{
		put_points(out, result);
		put_count_remarks(out, result);
	}
	else if (first->stands_for != NULL)
		put_scaling(out, result);
	else
		put_highest_rate(out, first);
}
