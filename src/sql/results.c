/*
 * results.c
 *	  The columns of runs, sweeps, comparisons and verdicts.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"

#include "common/distribution.h"
#include "common/figures.h"
#include "sql/results.h"
#include "sql/workload_type.h"

void
set_warnings(Rows *rows, Warnings warnings)
{
	Datum codes[WARNING_COUNT];
	int count = 0;

	for (int code = 0; code < WARNING_COUNT; code++)
		if (warnings & WARNING_BIT(code))
			codes[count++] = CStringGetTextDatum(warning_texts[code].code);
	set_array(rows, "warnings", codes, count);
}

void
set_verdict(Rows *rows, const Verdict *verdict)
{
	set_number(rows, "change_pct", verdict->change_pct);
	set_number(rows, "low_pct", verdict->low_pct);
	set_number(rows, "high_pct", verdict->high_pct);
	set_text(rows, "verdict", verdict_names[verdict->kind]);
}

/* A message may be large, so one datum serves all rows. */
static Datum
workload_for_rows(Rows *rows, const Side *side)
{
	return workload_datum(&side->workload, column_type(rows, "workload"));
}

static void
set_samples(Rows *rows, const char *name, const Row *row, int side)
{
	double *samples = row_samples(row, side);
	int count = row_sample_count(row);
	Datum *elements = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		elements[i] = Float8GetDatum(samples[i]);
	set_array(rows, name, elements, count);
	pfree(elements);
	pfree(samples);
}

/* Each function shows those of the figures that it has columns for. */
static void
set_figures(Rows *rows, const char *prefix, const Figures *figures)
{
	for (const Figure *figure = figure_list; figure->name; figure++)
	{
		char name[NAMEDATALEN];

		snprintf(name, sizeof(name), "%s%s", prefix, figure->name);
		if (has_column(rows, name))
			set_number(rows, name, figure_value(figures, figure));
	}
}

/*
 * The released functions have columns for waits, which are NULL without sample_waits.
 * A path has no waits of its own, and shows its latencies there.
 */
static Figures
figures_for_sql(const Row *row, int side)
{
	const Measurement *sum = &row->sums[side];
	Figures figures = side_figures(row, side);
	const WaitHistogram *waits =
		sum->waits_are_latencies || !sum->waits_are_sampled ? sum->waits : NULL;

	figures.wait_p50_ns = wait_quantile_ns(waits, 0.5);
	figures.wait_p99_ns = wait_quantile_ns(waits, 0.99);
	figures.wait_p999_ns = wait_quantile_ns(waits, 0.999);
	figures.wait_max_ns = sum->waits_are_sampled ? NAN : wait_quantile_ns(waits, 1);
	return figures;
}

/* The most frequent first, each as its name and its share of the workers' time. */
static void
set_wait_events(Rows *rows, const WaitEvents *events)
{
	WaitEvents left = events != NULL ? *events : (WaitEvents){0};
	Datum names[MAX_WAIT_EVENTS];
	Datum shares[MAX_WAIT_EVENTS];
	double total = 0;

	for (int i = 0; i < left.count; i++)
		total += (double) left.sightings[i];
	for (int place = 0; place < left.count; place++)
	{
		int most = 0;

		for (int i = 1; i < left.count; i++)
			if (left.sightings[i] > left.sightings[most])
				most = i;
		names[place] = CStringGetTextDatum(left.names[most]);
		shares[place] = Float8GetDatum(rint(1000 * (double) left.sightings[most] / total) / 10);
		left.sightings[most] = -1;
	}
	set_array(rows, "wait_events", names, left.count);
	set_array(rows, "wait_event_pct", shares, left.count);
}

/* What a run and a sweep say about one lock or path. */
static void
set_lock(Rows *rows, const LocalExperiment *experiment, const Row *row, int side, Datum workload)
{
	Figures figures = figures_for_sql(row, side);

	set_text(rows, "lock_kind", experiment->sides[side].name);
	set_integer(rows, "workers", row->workers);
	set_datum(rows, "workload", workload);
	set_warnings(rows, row_side_warnings(row, side) | experiment->counts.warnings);
	set_figures(rows, "", &figures);
}

void
set_run(Rows *rows, const LocalExperiment *experiment)
{
	const Row *row = &experiment->plan.rows[0];
	Datum per_worker[MAX_WORKERS];

	set_lock(rows, experiment, row, 0, workload_for_rows(rows, &experiment->sides[0]));
	for (int worker = 0; worker < row->workers; worker++)
		per_worker[worker] = Int64GetDatum(experiment->per_worker[worker]);
	set_array(rows, "per_worker", per_worker, row->workers);
}

void
add_sweep_rows(Rows *rows, const LocalExperiment *experiment)
{
	const Experiment *plan = &experiment->plan;
	Datum workloads[MAX_SIDES] = {0};

	/* Only a path's workload differs from that of the side before it, and a path has no message. */
	for (int side = 0; side < experiment->side_count; side++)
		workloads[side] =
			side > 0 && experiment->sides[side].path == experiment->sides[side - 1].path
			? workloads[side - 1]
			: workload_for_rows(rows, &experiment->sides[side]);
	for (const Row *row = plan->rows; row < plan->rows + plan->row_count; row++)
	{
		for (int side = 0; side < row->side_count; side++)
		{
			set_lock(rows, experiment, row, side, workloads[side]);
			if (has_column(rows, "wait_events"))
				set_wait_events(rows, row->sums[side].events);
			set_integer(rows, "seed", (int64) plan->rules.seed);
			set_samples(rows, "samples", row, side);
			add_row(rows);
		}
	}
}

static void
set_compared_side(Rows *rows, const LocalExperiment *experiment, const Row *row, int side)
{
	const char *role = side == 0 ? "baseline" : "candidate";
	Figures figures = figures_for_sql(row, side);

	set_text(rows, role, experiment->sides[side].name);
	set_number(rows, psprintf("%s_ops", role), figures.ops_per_sec);
	set_samples(rows, psprintf("%s_samples", role), row, side);
	set_figures(rows, psprintf("%s_", role), &figures);
	set_number(rows, "page_size", figures.page_size);
}

void
add_comparison_rows(Rows *rows, const LocalExperiment *experiment, double margin_pct)
{
	const Experiment *plan = &experiment->plan;
	Datum workloads[] = {workload_for_rows(rows, &experiment->sides[0]),
						 workload_for_rows(rows, &experiment->sides[1])};

	for (const Row *row = plan->rows; row < plan->rows + plan->row_count; row++)
	{
		Judgement judgement = judge_row(row, (Pair){0, 1}, margin_pct, plan->rules.confidence);

		set_integer(rows, "workers", row->workers);
		set_datum(rows, "workload", workloads[0]);
		set_datum(rows, "candidate_workload", workloads[1]);
		set_warnings(rows, judgement.warnings | experiment->counts.warnings);
		set_verdict(rows, &judgement.verdict);
		set_compared_side(rows, experiment, row, 0);
		set_compared_side(rows, experiment, row, 1);
		set_integer(rows, "seed", (int64) plan->rules.seed);
		set_number(rows, "margin_pct", margin_pct);
		set_number(rows, "row_confidence", plan->rules.confidence);
		set_number(rows, "slice_ms", (double) row->schedule.slice_ns / NANOS_PER_MS);
		set_number(rows, "duration_needed", judgement.seconds_needed);
		if (has_column(rows, "period"))
			set_number(rows, "period",
					   (double) (row->last_ended_at - row->first_began_at) / NANOS_PER_SEC);
		add_row(rows);
	}
}
