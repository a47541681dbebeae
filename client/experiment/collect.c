/*
 * collect.c
 *	  From the scheduler's rows to those of the result.
 */
#include "postgres_fe.h"

#include <math.h>

#include "experiment/agenda.h"

/*
 * Two servers differ by about this much through where their code and memory happen to lie.
 * With one instance a side, or one layout for all, no interval shows that.
 */
#define LAYOUTS_DIFFER_BY_PCT 3

/* The number of rates' intervals, which share the confidence. */
int
interval_count(const Agenda *agenda)
{
	int count = 0;

	for_each(running, &agenda->rows)
		count += has_verdicts(section_of(agenda, running)) ? pair_count(running->sides->count) : 1;
	return count;
}

static ResultSide
result_side(const Row *row, int side)
{
	const RunningRow *running = row->subject;
	const SideList *sides = running->sides;
	const char *file = running->planned->sides.items[side].file;
	const WaitEvents *events = row->sums[side].events;
	ResultSide result = {
		.lock = file != NULL ? file : sides->names[side],
		.workload = sides->names[side] ? &sides->workloads[side] : NULL,
		.figures = side_figures(row, side),
		.samples = {row_sample_count(row), row_samples(row, side)},
	};

	for (int i = 0; events != NULL && i < events->count; i++)
		add_share(&result.wait_events, valid_utf8(events->names[i]), (double) events->sightings[i]);
	return result;
}

static ResultRow
begin_row(const Experiment *experiment, const Row *row, Warnings warnings)
{
	ResultRow result = empty_row();

	result.workers = row->workers;
	result.seed = (double) experiment->rules.seed;
	add_warnings(&result, warnings | ((const RunningRow *) row->subject)->warnings);
	return result;
}

/* The costs are a family of their own, so that judging them does not widen the rates' intervals. */
static void
add_costs(ResultRow *result, const Agenda *agenda, const Row *row, Pair pair)
{
	double confidence =
		confidence_per_row(agenda->options->confidence, COST_COUNT * interval_count(agenda));

	for (int cost = 0; cost < COST_COUNT; cost++)
	{
		Verdict verdict = judge_cost(row, pair, (CostKind) cost, confidence);

		result->costs[cost] = (Change){verdict.change_pct, verdict.low_pct, verdict.high_pct};
	}
}

static void
add_profile(ResultRow *result, const Agenda *agenda, const RunningRow *running, Pair pair)
{
	const Words *changed = &agenda->result.changed_functions;
	double confidence = agenda->options->confidence;

	summarize_profile(&running->symbols[pair.baseline], &running->symbols[pair.candidate], changed,
					  confidence,
					  (Shares *[]){&result->sides[0].symbols, &result->sides[1].symbols},
					  &result->symbol_margins);
	summarize_profile(&running->lock_callers[pair.baseline], &running->lock_callers[pair.candidate],
					  changed, confidence,
					  (Shares *[]){&result->sides[0].lock_callers, &result->sides[1].lock_callers},
					  &result->lock_caller_margins);
}

/* With one layout, the true interval is wider by as much as layouts differ, and the verdict must hold for that. */
static bool
layout_could_change(const ResultRow *result, const Verdict *verdict, double margin_pct)
{
	double nearest = fmin(fabs(verdict->low_pct), fabs(verdict->high_pct));
	double farthest = fmax(fabs(verdict->low_pct), fabs(verdict->high_pct));

	if (!row_warns(result, WARN_one_instance) && !row_warns(result, WARN_one_layout))
		return false;
	return verdict->kind == VERDICT_SAME ? farthest + LAYOUTS_DIFFER_BY_PCT > margin_pct
										 : nearest < LAYOUTS_DIFFER_BY_PCT;
}

/* A tool has counted one operation of each side, and has put that into the plan. */
static void
add_counts(ResultRow *result, const Section *planned)
{
	for_each(counted, &planned->rows)
		for (int side = 0; side < 2; side++)
			for (const Figure *figure = figure_list; figure->name; figure++)
				if (figure->places & IN_COUNTS)
					figure_value(&result->sides[side].figures, figure) =
						figure_value(&counted->sides[side].figures, figure);
}

static void
set_verdict(ResultRow *result, const Judgement *judgement, double margin_pct)
{
	const Verdict *verdict = &judgement->verdict;

	result->verdict =
		layout_could_change(result, verdict, margin_pct) ? VERDICT_UNDECIDED : (int) verdict->kind;
	result->change_pct = verdict->change_pct;
	result->low_pct = verdict->low_pct;
	result->high_pct = verdict->high_pct;
	result->pairs_needed = ceil(verdict->data_needed * judgement->sample_count);
	result->seconds_needed = judgement->seconds_needed;
	if (isfinite(result->seconds_needed))
		result->duration_needed = psprintf("PT%.0fS", result->seconds_needed);
}

static ResultRow
compared_row(const Agenda *agenda, const Experiment *experiment, const Row *row, int pair_number)
{
	const RunningRow *running = row->subject;
	Pair pair = nth_pair(row->side_count, pair_number);
	Judgement judgement =
		judge_row(row, pair, agenda->options->margin_pct, experiment->rules.confidence);
	ResultRow result = begin_row(experiment, row, judgement.warnings);
	const int numbers[] = {pair.baseline, pair.candidate};

	for (int side = 0; side < 2; side++)
	{
		result.sides[side] = result_side(row, numbers[side]);
		result.sides[side].runs = (Numbers){row->rounds, row_round_rates(row, numbers[side])};
	}
	set_verdict(&result, &judgement, agenda->options->margin_pct);
	add_counts(&result, &running->planned->sections.items[pair_number]);
	add_costs(&result, agenda, row, pair);
	add_profile(&result, agenda, running, pair);
	result.margin_pct = agenda->options->margin_pct;
	result.row_confidence = experiment->rules.confidence;
	result.slice_ms = (double) row->schedule.slice_ns / NANOS_PER_MS;
	return result;
}

static void
add_rows(Agenda *agenda, const Experiment *experiment, const Row *row)
{
	RunningRow *running = row->subject;
	Section *section = section_of(agenda, running);

	if (running->planned->sides.items[0].file != NULL)
		running->run.sides[0].lock = running->planned->sides.items[0].file;
	if (section->type == SECTION_RUN)
		add_warnings(list_add(&section->rows, running->run), running->warnings);
	for (int n = 0; has_verdicts(section) && n < pair_count(row->side_count); n++)
		(void) list_add(&section[n].rows, compared_row(agenda, experiment, row, n));
	for (int side = 0; section->type == SECTION_SWEEP && side < row->side_count; side++)
		list_add(&section->rows, begin_row(experiment, row, row_side_warnings(row, side)))
			->sides[0] = result_side(row, side);
}

/* "Method" was written before anything ran. */
static void
admit_unused_layouts(Result *result, const Experiment *experiment)
{
	int fewest = PG_INT32_MAX;

	for (const Row *row = experiment->rows; row < experiment->rows + experiment->row_count; row++)
		if (row->rounds > 0 && row->rounds < row->instances)
			fewest = Min(fewest, row->rounds);
	for_each(fact, &result->patch)
		if (strcmp(fact->name, "Method") == 0 && fewest < PG_INT32_MAX)
			fact->value = psprintf("%s; some rows had time for only %d", fact->value, fewest);
}

/* Every row that has had a round gives a result. */
void
collect_rows(Agenda *agenda, const Experiment *experiment)
{
	Result *result = &agenda->result;

	for (const Row *row = experiment->rows; row < experiment->rows + experiment->row_count; row++)
		if (row->rounds > 0)
			add_rows(agenda, experiment, row);
	admit_unused_layouts(result, experiment);
	result->period_seconds = rint((double) measured_period_ns(experiment) / NANOS_PER_MS) / 1000;
	for (int code = 0; code < WARNING_COUNT; code++)
		(void) list_add(&result->warnings,
						(Fact){warning_texts[code].code, warning_texts[code].meaning});
}
