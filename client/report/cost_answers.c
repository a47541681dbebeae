/*
 * cost_answers.c
 *	  The answers about what a rate does not show: CPU time, waits and latency.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/text_parts.h"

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
