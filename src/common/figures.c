/*
 * figures.c
 *	  What is reported about one side of a row.
 */
#include "common/base.h"

#include "common/distribution.h"
#include "common/figures.h"

/* A change beyond both this share of a count and this amount is reported, however much the count varies. */
#define MOST_DOUBTED_SHARE 0.001
#define MOST_DOUBTED_AMOUNT 0.5

const Figure figure_list[] = {
#define FIGURE(name, unit, places, ...) \
	{#name, offsetof(Figures, name), UNIT_##unit, places, __VA_ARGS__},
#include "common/figure_list.h"
#undef FIGURE
	{NULL}};

Figures
no_figures(void)
{
	return (Figures)
	{
#define FIGURE(name, ...) NAN,
#include "common/figure_list.h"
#undef FIGURE
	};
}

/* The C library's string functions branch on addresses, which even the name of a folder can move. */
bool
count_varies(const Figures *figures, const Figure *count)
{
	return spread_of(figures, count) >= count->least_change / 2 ||
		(is_instructions(count) && figures->library_instructions > 0);
}

/* A patch that picks a lock at random moves other lines than one that takes them in order, by luck. */
bool
lines_are_left_to_chance(const Figures *before, const Figures *after)
{
	return fabs(after->draws_lots - before->draws_lots) > 0;
}

/* A mean over operations that differ is only good to about its spread. */
bool
count_differs(const Figures *before, const Figures *after, const Figure *count)
{
	double change = figure_value(after, count) - figure_value(before, count);
	double spread = fmin(spread_of(before, count), spread_of(after, count));
	double doubt = fmax(MOST_DOUBTED_SHARE * figure_value(before, count), MOST_DOUBTED_AMOUNT);
	double in_library = after->library_instructions - before->library_instructions;

	if (strstr(count->name, "line") != NULL && lines_are_left_to_chance(before, after))
		return false;
	if (is_instructions(count) &&
		fabs(in_library) <= MOST_BY_ADDRESSES * before->library_instructions)
		change = fmin(fabs(change), fabs(change - in_library));
	return fabs(change) >= count->least_change && !(fabs(change) <= fmin(spread, doubt));
}

static void
set_wait_figures(Figures *figures, const Measurement *sum)
{
	if (sum->waits_are_latencies)
	{
		figures->latency_p50_ns = wait_quantile_ns(sum->waits, 0.5);
		figures->latency_p99_ns = wait_quantile_ns(sum->waits, 0.99);
		return;
	}
	figures->wait_p50_ns = wait_quantile_ns(sum->waits, 0.5);
	figures->wait_p99_ns = wait_quantile_ns(sum->waits, 0.99);
	figures->wait_p999_ns = wait_quantile_ns(sum->waits, 0.999);
	if (!sum->waits_are_sampled)
		figures->wait_max_ns = wait_quantile_ns(sum->waits, 1);
}

/* pgbench has no workers of ours, and so lacks the later figures. */
Figures
side_figures(const Row *row, int side)
{
	const Measurement *sum = &row->sums[side];
	const Tally *tally = &sum->tally;
	double operations = (double) tally->operations;
	double *samples = row_samples(row, side);
	int sample_count = row_sample_count(row);
	Summary summary = summarize(samples, sample_count, SWEEP_CONFIDENCE);
	Figures figures = no_figures();

	figures.ops_per_sec = sample_count == 1 ? samples[0] : summary.mean;
	figures.low = summary.low;
	figures.high = summary.high;
	figures.best = summary.best;
	figures.stddev = summary.stddev;
	figures.ns_per_op = NANOS_PER_SEC / figures.ops_per_sec;
	figures.elapsed_ms = (double) tally->elapsed_ns / NANOS_PER_MS;
	pfree(samples);
	set_wait_figures(&figures, sum);
	if (sum->cpus == 0)
	{
		figures.failed_pct =
			100 * (double) tally->failures / fmax((double) tally->failures + operations, 1);
		return figures;
	}

	figures.acquisitions = operations;
	figures.fairness = sum->fairness;
	figures.cpu_ns_per_op = (double) tally->cpu_ns / operations;
	figures.context_switches = (double) tally->context_switches;
	figures.page_faults = (double) tally->page_faults;
	figures.page_size = sum->page_size > 0 ? (double) sum->page_size : NAN;
	figures.lock_node = sum->lock_node_from_1 > 0 ? (double) sum->lock_node_from_1 - 1 : NAN;
	if (sum->counts_waits)
	{
		figures.contended_pct = 100 * (double) tally->contended / operations;
		figures.sleeps = (double) tally->sleeps;
		figures.sleeps_per_sec = figures.sleeps * NANOS_PER_SEC / (double) tally->elapsed_ns;
	}
	return figures;
}
