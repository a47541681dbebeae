/*
 * cost_answers.c
 *	  The answers about what a rate does not show: CPU time, waits and latency,
 *	  and the exact counts.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/text_parts.h"

#define MOST_NAMED 3

/* The same instructions in another order have moved an uncontended rate by about half of this. */
#define MOST_BY_ARRANGEMENT_PCT 5

/* A cost has to change by surely more than this to be worth a sentence, by CostKind. */
static const double least_change_pct[COST_COUNT] = {2, 5, 25};

static bool
has_latencies(const ResultRow *row)
{
	return !isnan(row->sides[0].figures.latency_p50_ns);
}

const char *
cost_name(const ResultRow *row, CostKind cost)
{
	if (cost == COST_CPU)
		return "CPU time per operation";
	if (cost == COST_MEDIAN)
		return "median latency";
	return has_latencies(row) ? "p99 latency" : "p99.9 wait";
}

double
cost_figure(const ResultRow *row, int side, CostKind cost)
{
	const Figures *figures = &row->sides[side].figures;

	if (cost == COST_CPU)
		return figures->cpu_ns_per_op;
	if (cost == COST_MEDIAN)
		return figures->latency_p50_ns;
	return has_latencies(row) ? figures->latency_p99_ns : figures->wait_p999_ns;
}

/*
 * How far the cost has surely moved in that direction, as a logarithm, or 0.  With
 * busy workers, CPU time and latency only mirror the rate, to within a tenth
 * or so, which is no news.
 */
static double
sure_change(const ResultRow *row, CostKind cost, int direction)
{
	const Change *change = &row->costs[cost];
	double sure = direction * log1p((direction > 0 ? change->low_pct : change->high_pct) / 100);
	double mirrored = 1.1 * fmax(-direction * log1p(row->change_pct / 100), 0);

	return sure - mirrored > log1p(least_change_pct[cost] / 100) ? sure : 0;
}

/* Factors read better than thousands of percent. */
static const char *
as_cost_change(const Change *change)
{
	double low = 1 + change->low_pct / 100;
	double high = 1 + change->high_pct / 100;

	if (low >= 2)
		return psprintf("%s to %s times as high", as_count(floor(10 * low) / 10),
						as_count(ceil(high)));
	if (high <= 0.5)
		return psprintf("%s to %s times lower", as_count(floor(10 / high) / 10),
						as_count(ceil(1 / low)));
	return change_interval(change);
}

static void
put_cost(StringInfo out, const Result *result, CostKind cost, int direction)
{
	Finding surest = {0};
	Words versions = {0};
	int count = 0;

	for_each(section, &result->sections)
	{
		for_each(row, &section->rows)
		{
			if (!judges_candidate(section) || sure_change(row, cost, direction) == 0)
				continue;
			count++;
			if (section->version != NULL)
				intern_word(&versions, section->version);
			if (surest.row == NULL ||
				sure_change(row, cost, direction) > sure_change(surest.row, cost, direction))
				surest = (Finding){result, section, row};
		}
	}
	if (surest.row == NULL)
		return;
	put_answer(out,
			   psprintf("The %s %s%s%s%s%s%s %s: %s.", cost_name(surest.row, cost),
						direction > 0 ? "rises" : "falls", versions.count > 0 ? " with " : "",
						some_of(&versions, MAX_SIDES),
						count > 1 ? psprintf(" in %d %s, most", count,
											 versions.count > 0 ? "cells" : "rows")
								  : "",
						versions.count > 1 ? " with " : "",
						versions.count > 1 ? printable(surest.section->version) : "",
						where(&surest), as_cost_change(&surest.row->costs[cost])));
}

void
put_cost_answers(StringInfo out, const Result *result)
{
	for (int direction = 1; direction >= -1; direction -= 2)
		for (int cost = 0; cost < COST_COUNT; cost++)
			put_cost(out, result, (CostKind) cost, direction);
}

/* A count says what the code does, and never how fast it is, so no word here speaks of speed. */
static void
put_counts_of(StringInfo out, const Result *result, const char *version)
{
	Words functions = {0};
	Words atomics = {0};
	bool counted = false;

	for_each(section, &result->sections)
	{
		const ResultSide *sides = section->rows.items[0].sides;
		double more = sides[1].figures.atomics - sides[0].figures.atomics;

		if (isnan(more) || section->control || section->against ||
			!same_text(section->version, version))
			continue;
		counted = true;
		if (fabs(more) >= 0.5)
			(void) list_add(&atomics,
							psprintf("%+.0f in %s", more, section_label(result, section)));
		for_each(change, &section->count_changes)
			if (functions.count < MAX_SIDES)
				intern_word(&functions, pnstrdup(*change, strcspn(*change, ":")));
	}
	if (functions.count + atomics.count > 0)
		put_answer(out,
				   psprintf("%s%s%s%s%sThe counts differ in %s.", version ? printable(version) : "",
							version ? ": " : "",
							atomics.count > 0 ? "Atomic instructions per operation: " : "",
							some_of(&atomics, MOST_NAMED), atomics.count > 0 ? ". " : "",
							some_of(&functions, MOST_NAMED + 1)));
	else if (counted && version == NULL)
		put_answer(out, "An uncontended operation runs as many instructions as before.");
}

/*
 * An edit to a function's error branch can make the compiler reorder its other
 * branches.  Layouts move only whole functions, so the interval does not cover that.
 */
static void
put_rearranged(StringInfo out, const Result *result)
{
	Words labels = {0};

	for_each(section, &result->sections)
	{
		for_each(row, &section->rows)
		{
			const Figures *base = &row->sides[0].figures;
			const Figures *patched = &row->sides[1].figures;
			bool differs = row->verdict == VERDICT_FASTER || row->verdict == VERDICT_SLOWER;

			if (judges_candidate(section) && differs && row->workers == 1 &&
				fabs(row->change_pct) < MOST_BY_ARRANGEMENT_PCT &&
				base->instructions == patched->instructions && base->atomics == patched->atomics &&
				labels.count < MAX_SIDES)
				intern_word(&labels, section_label(result, section));
		}
	}
	if (labels.count > 0)
		put_answer(
			out,
			psprintf(
				"The change in %s at 1 worker is small and the counts are equal, so it may only be how this compiler arranged the code.",
				some_of(&labels, MOST_NAMED)));
}

void
put_count_answers(StringInfo out, const Result *result)
{
	Words versions = versions_of(result);

	if (versions.count == 0)
		put_counts_of(out, result, NULL);
	for_each(version, &versions)
		put_counts_of(out, result, *version);
	put_rearranged(out, result);
}
