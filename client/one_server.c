/*
 * one_server.c
 *	  run, sweep and compare.  Each worker count is a call of its own, so that
 *	  an interruption costs only the row under way.
 */
#include "postgres_fe.h"

#include "commands.h"
#include "pace.h"
#include "result.h"
#include "workload_options.h"

/* Up to this many workers, the server always has room for its most rounds. */
#define FEW_WORKERS 16

/*
 * Settling and the trial, in proportion; then the start-ups of the rounds.
 * With many workers the server takes more than 6 only as the duration allows.
 */
static StepCost
interleaved_cost(int workers, int sides, int rounds)
{
	double stretch = rounds == 0 && workers > FEW_WORKERS ? 1.6 : 1.35;

	if (rounds == 0)
		rounds = workers > FEW_WORKERS ? 6 : 24;
	return (StepCost){stretch * sides, (rounds + 1) * (0.004 + workers * SECONDS_PER_WORKER)};
}

/* Moves the rows of one call into the section.  False if the call failed. */
static bool
keep_rows(Json *section_rows, Json *rows, bool few_slots)
{
	for (Json *row = json_first(rows), *next; row; row = next)
	{
		next = row->next;
		if (few_slots)
			add_row_warning(row, "few_slots");
		json_add(section_rows, NULL, row);
	}
	return rows != NULL;
}

static Json *
begin_result(Session *session, const Options *options)
{
	Json *environment = read_environment(session);

	return new_result(options, environment, read_warning_texts(session));
}

static const char *
next_duration(void)
{
	return psprintf("%.6f s", pace_next_step());
}

Json *
measure_run(Options *options)
{
	Session *session = open_session(options->dbname, options->prompt);
	Json *result = begin_result(session, options);
	const char *lock =
		json_first(options->operands) ? json_first(options->operands)->text : "s_lock";
	const char *workload = resolve_workload(session, options->workload);
	Counts *counts = &options->counts;
	Json *rows = add_section(result, "run", "Single runs");

	if (counts->length == 0)
		counts->values[counts->length++] =
			(int) strtol(json_text(json_get(result, "environment"), "usable_cpus"), NULL, 10);
	settle_worker_counts(session, counts);
	try_lock(session, lock, workload);
	for (int i = 0; i < counts->length; i++)
		pace_plan_step((StepCost){1.1, 0.03 + counts->values[i] * SECONDS_PER_WORKER});
	pace_begin(options, 1, 0.001);

	for (int i = 0; i < counts->length; i++)
	{
		const char *duration = next_duration();

		if (!keep_rows(
				rows,
				query_json(session, "SELECT json_agg(r) FROM spinlock_run($1, $2, $3, $4) r",
						   PARAMETERS(lock, psprintf("%d", counts->values[i]), workload, duration)),
				false))
			return result;
	}
	mark_complete(result);
	return result;
}

Json *
measure_sweep(Options *options)
{
	Session *session = open_session(options->dbname, options->prompt);
	Json *result = begin_result(session, options);
	const char *workload = resolve_workload(session, options->workload);
	bool few_slots = settle_worker_counts(session, &options->counts);
	Json *rows = add_section(result, "sweep", "Throughput by workers");
	StringInfoData locks;

	for (const Json *lock = json_first(options->operands); lock; lock = lock->next)
		try_lock(session, lock->text, workload);
	initStringInfo(&locks);
	json_write(&locks, options->operands, 0);
	for (int i = 0; i < options->counts.length; i++)
		pace_plan_step(
			interleaved_cost(options->counts.values[i], json_count(options->operands), 0));
	pace_begin(options, 1, 0.002);

	for (int i = 0; i < options->counts.length; i++)
	{
		const char *duration = next_duration();

		if (!keep_rows(
				rows,
				query_json(
					session,
					"SELECT json_agg(r) FROM spinlock_sweep(ARRAY(SELECT json_array_elements_text($1)), ARRAY[$2::int4], $3, $4, $5) r",
					PARAMETERS(locks.data, psprintf("%d", options->counts.values[i]), workload,
							   duration, options->seed)),
				few_slots))
			return result;
	}
	mark_complete(result);
	return result;
}

/* The rows of all the comparisons share one confidence. */
Json *
run_comparisons(Session *session, const Options *options, const Comparison *comparisons, int count,
				double usual_duration, bool few_slots)
{
	Json *result = begin_result(session, options);
	const char *rounds = options->rounds > 0 ? psprintf("%d", options->rounds) : NULL;
	int row_count = 0;

	for (const Comparison *each = comparisons; each < comparisons + count; each++)
		for (int i = 0; i < each->counts.length; i++, row_count++)
			pace_plan_step(interleaved_cost(each->counts.values[i], 1, options->rounds));
	pace_begin(options, usual_duration, 0.002 * Max(options->rounds, 6));

	for (const Comparison *each = comparisons; each < comparisons + count; each++)
	{
		Json *rows = add_section(result, "compare", each->question);

		for (int i = 0; i < each->counts.length; i++)
		{
			const char *duration = next_duration();

			if (!keep_rows(
					rows,
					query_json(
						session,
						"SELECT json_agg(r) FROM (SELECT *, extract(epoch FROM duration_needed)::float8 AS seconds_needed "
						"FROM spinlock_compare($1, $2, ARRAY[$3::int4], $4, $5, $6, $7, $8, $9, $10, $11)) r",
						PARAMETERS(
							each->baseline, each->candidate, psprintf("%d", each->counts.values[i]),
							each->workload, each->candidate_workload, duration, options->margin,
							options->confidence, rounds, options->seed, psprintf("%d", row_count))),
					few_slots))
				return result;
		}
	}
	mark_complete(result);
	return result;
}

Json *
measure_compare(Options *options)
{
	Session *session = open_session(options->dbname, options->prompt);
	Comparison comparison = {
		.baseline = json_first(options->operands)->text,
		.candidate = json_first(options->operands)->next->text,
		.workload = resolve_workload(session, options->workload),
		.candidate_workload = resolve_workload(
			session, overlay_fields(options->workload, options->candidate_workload)),
		.counts = options->counts,
	};
	bool few_slots = settle_worker_counts(session, &comparison.counts);

	try_lock(session, comparison.baseline, comparison.workload);
	try_lock(session, comparison.candidate, comparison.candidate_workload);
	return run_comparisons(session, options, &comparison, 1, 3, few_slots);
}
