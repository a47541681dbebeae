/*
 * collect.c
 *	  From the planner's rows to those of the result.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/distribution.h"
#include "experiment/agenda.h"

static ResultSide
lock_side(const Row *row, int side)
{
	const Contest *contest = ((const Task *) row->subject)->contest;

	return (ResultSide){
		.lock = contest->locks[side],
		.workload = contest->locks[side] ? &contest->workloads[Min(side, 1)] : NULL,
		.figures = side_figures(row, side),
		.samples = {row_sample_count(row), row_samples(row, side)},
	};
}

static ResultRow
begin_row(const Experiment *experiment, const Row *row, Warnings warnings)
{
	ResultRow result = empty_row();

	result.workers = row->workers;
	result.seed = (double) experiment->rules.seed;
	add_warnings(&result, warnings | ((const Task *) row->subject)->warnings);
	return result;
}

/* Latencies, and a patch's tail waits, come from the trial's unbroken run. */
static void
add_trial(ResultRow *result, const Row *row, int side, SectionType type)
{
	const Measurement *trial = &row->trial[side];
	const Tally *tally = &row->sums[side].tally;
	Figures *figures = &result->sides[side].figures;

	if (type == SECTION_PGBENCH)
	{
		figures->latency_p50_ns = wait_quantile_ns(trial->waits, 0.5);
		figures->latency_p99_ns = wait_quantile_ns(trial->waits, 0.99);
		figures->failed_pct =
			100 * (double) tally->failures / (double) (tally->failures + tally->operations);
	}
	else if (row->sums[side].waits == NULL)
	{
		set_wait_figures(figures, trial->waits);
		add_warnings(result, measurement_warnings(trial) & WARNING_BIT(WARN_waits_cut));
	}
}

static ResultRow
compared_row(const Agenda *agenda, const Experiment *experiment, const Row *row, SectionType type)
{
	const Task *task = row->subject;
	Judgement judgement = judge_row(row, agenda->options->margin_pct, experiment->rules.confidence);
	ResultRow result = begin_row(experiment, row, judgement.warnings);

	for (int side = 0; side < 2; side++)
	{
		result.sides[side] = lock_side(row, side);
		result.sides[side].runs = (Numbers){row->rounds, row_round_rates(row, side)};
		result.sides[side].wait_events = task->wait_events[side];
		result.sides[side].symbols = task->symbols[side];
		result.sides[side].lock_callers = task->lock_callers[side];
		add_trial(&result, row, side, type);
	}
	result.verdict = judgement.verdict.kind;
	result.change_pct = judgement.verdict.change_pct;
	result.low_pct = judgement.verdict.low_pct;
	result.high_pct = judgement.verdict.high_pct;
	result.margin_pct = agenda->options->margin_pct;
	result.row_confidence = experiment->rules.confidence;
	result.slice_ms = (double) row->schedule.slice_ns / NANOS_PER_MS;
	result.pairs_needed = ceil(judgement.verdict.data_needed * judgement.sample_count);
	result.seconds_needed = judgement.seconds_needed;
	if (isfinite(result.seconds_needed))
		result.duration_needed = psprintf("PT%.0fS", result.seconds_needed);
	return result;
}

static void
add_rows(Agenda *agenda, const Experiment *experiment, const Row *row)
{
	Task *task = row->subject;
	Section *section = &agenda->result.sections.items[task->section];

	if (section->type == SECTION_RUN)
		add_warnings(list_add(&section->rows, task->run), task->warnings);
	else if (has_verdicts(section))
		(void) list_add(&section->rows, compared_row(agenda, experiment, row, section->type));
	for (int side = 0; section->type == SECTION_SWEEP && side < row->side_count; side++)
		list_add(&section->rows, begin_row(experiment, row, row_side_warnings(row, side)))
			->sides[0] = lock_side(row, side);
}

/* Every row that has had a round gives a result. */
void
collect_rows(Agenda *agenda, const Experiment *experiment)
{
	Result *result = &agenda->result;

	for (const Row *row = experiment->rows; row < experiment->rows + experiment->row_count; row++)
		if (row->rounds > 0)
			add_rows(agenda, experiment, row);
	drop_empty_sections(result);
	result->period_seconds = rint((double) measured_period_ns(experiment) / NANOS_PER_MS) / 1000;
	for (int code = 0; code < WARNING_COUNT; code++)
		(void) list_add(&result->warnings,
						(Fact){warning_texts[code].code, warning_texts[code].meaning});
}
