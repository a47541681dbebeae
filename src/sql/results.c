/*
 * results.c
 *	  The columns of runs, sweeps, comparisons and verdicts.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"

#include "analysis/distribution.h"
#include "sql/results.h"
#include "sql/workload_type.h"

#define SWEEP_CONFIDENCE 0.95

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
	set_text(rows, "verdict", verdict_name(verdict->kind));
}

static void
set_workload(Rows *rows, const char *name, const Workload *workload)
{
	set_datum(rows, name, workload_datum(workload, column_type(rows, name)));
}

static void
set_samples(Rows *rows, const char *name, const double *rates, int count)
{
	Datum *elements = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		elements[i] = Float8GetDatum(rates[i]);
	set_array(rows, name, elements, count);
}

/* What every kind of row has. */
static void
set_setting(Rows *rows, const Experiment *experiment, const Outcome *outcome, Warnings warnings)
{
	set_integer(rows, "workers", experiment->workers);
	set_workload(rows, "workload", &experiment->sides[0].workload);
	set_warnings(rows, warnings);
	if (outcome->page_size > 0)
		set_integer(rows, "page_size", outcome->page_size);
}

/* What a run and a sweep say about one lock. */
static void
set_lock_behaviour(Rows *rows, const Side *side, const SideOutcome *measured)
{
	const Tally *tally = &measured->totals.tally;
	const WaitCounts *waits = &measured->totals.waits;

	set_text(rows, "lock_kind", side->lock.name);
	if (!(side->lock.kind->traits & LOCK_IS_NO_LOCK))
		set_number(rows, "contended_pct",
				   100.0 * (double) tally->contended / (double) tally->acquisitions);
	set_number(rows, "fairness", measured->fairness);
	set_number(rows, "wait_p50_ns", wait_quantile_ns(waits, 0.5));
	set_number(rows, "wait_p99_ns", wait_quantile_ns(waits, 0.99));
	set_number(rows, "wait_p999_ns", wait_quantile_ns(waits, 0.999));
	set_number(rows, "wait_max_ns", wait_quantile_ns(waits, 1));
}

void
set_run(Rows *rows, const Experiment *experiment, const Outcome *outcome)
{
	const SideOutcome *measured = &outcome->sides[0];
	const Tally *tally = &measured->totals.tally;
	Datum per_worker[MAX_WORKERS];

	set_setting(rows, experiment, outcome, measured->warnings);
	set_lock_behaviour(rows, &experiment->sides[0], measured);
	set_number(rows, "elapsed_ms", (double) measured->totals.elapsed_ns / NANOS_PER_MS);
	set_integer(rows, "acquisitions", tally->acquisitions);
	set_number(rows, "ops_per_sec", measured->rates[0]);
	set_number(rows, "ns_per_op", NANOS_PER_SEC / measured->rates[0]);
	if (!(experiment->sides[0].lock.kind->traits & LOCK_IS_NO_LOCK))
		set_integer(rows, "sleeps", tally->sleeps);
	set_number(rows, "cpu_ns_per_op", (double) tally->usage.cpu_ns / (double) tally->acquisitions);
	set_integer(rows, "context_switches", tally->usage.context_switches);
	set_integer(rows, "page_faults", tally->usage.page_faults);
	for (int worker = 0; worker < experiment->workers; worker++)
		per_worker[worker] = Int64GetDatum(measured->totals.per_worker[worker]);
	set_array(rows, "per_worker", per_worker, experiment->workers);
}

void
add_sweep_rows(Rows *rows, const Experiment *experiment, const Outcome *outcome, Warnings of_call)
{
	for (int i = 0; i < experiment->side_count; i++)
	{
		const SideOutcome *measured = &outcome->sides[i];
		Summary summary = summarize(measured->rates, outcome->schedule.rounds, SWEEP_CONFIDENCE);

		set_setting(rows, experiment, outcome, measured->warnings | of_call);
		set_lock_behaviour(rows, &experiment->sides[i], measured);
		set_number(rows, "ops_per_sec", summary.mean);
		set_number(rows, "low", summary.low);
		set_number(rows, "high", summary.high);
		set_number(rows, "best", summary.best);
		set_number(rows, "stddev", summary.stddev);
		set_integer(rows, "seed", (int64) experiment->seed);
		set_samples(rows, "samples", measured->rates, outcome->schedule.rounds);
		add_row(rows);
	}
}

/* "role" is baseline or candidate. */
static void
set_compared_side(Rows *rows, const char *role, const Side *side, const SideOutcome *measured,
				  int rounds)
{
	set_text(rows, role, side->lock.name);
	set_number(rows, psprintf("%s_ops", role),
			   summarize(measured->rates, rounds, SWEEP_CONFIDENCE).mean);
	set_samples(rows, psprintf("%s_samples", role), measured->rates, rounds);
	set_number(rows, psprintf("%s_fairness", role), measured->fairness);
	set_number(rows, psprintf("%s_wait_p999_ns", role),
			   wait_quantile_ns(&measured->totals.waits, 0.999));
	set_number(rows, psprintf("%s_wait_max_ns", role),
			   wait_quantile_ns(&measured->totals.waits, 1));
}

void
add_comparison_row(Rows *rows, const Experiment *experiment, const Outcome *outcome,
				   Judging judging, Warnings of_call)
{
	const SideOutcome *baseline = &outcome->sides[0];
	const SideOutcome *candidate = &outcome->sides[1];
	int rounds = outcome->schedule.rounds;
	Verdict verdict =
		judge(baseline->rates, candidate->rates, rounds, judging.margin_pct, judging.confidence);
	double seconds_needed =
		ceil(verdict.data_needed * 2 * (double) experiment->side_ns / NANOS_PER_SEC);

	set_setting(rows, experiment, outcome,
				warnings_of_pair(baseline->warnings, candidate->warnings) | of_call);
	set_verdict(rows, &verdict);
	set_compared_side(rows, "baseline", &experiment->sides[0], baseline, rounds);
	set_compared_side(rows, "candidate", &experiment->sides[1], candidate, rounds);
	set_workload(rows, "candidate_workload", &experiment->sides[1].workload);
	set_integer(rows, "seed", (int64) experiment->seed);
	set_number(rows, "margin_pct", judging.margin_pct);
	set_number(rows, "row_confidence", judging.confidence);
	set_number(rows, "slice_ms", (double) outcome->schedule.slice_ns / NANOS_PER_MS);
	set_number(rows, "duration_needed", seconds_needed);
	add_row(rows);
}
