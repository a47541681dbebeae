/*
 * test_spinlock_contention.c
 *	  SQL entry points.  docs/architecture.md shows what lies behind them.
 */
#include "postgres.h"

#include <math.h>

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "common/trace_marks.h"
#include "leader/alone.h"
#include "leader/fit.h"
#include "leader/line_latency.h"
#include "leader/round.h"
#include "leader/tracing.h"
#include "operations/operation.h"
#include "operations/session.h"
#include "operations/path_list.h"
#include "leader/build.h"
#include "platform/clock.h"
#include "ring/ring.h"
#include "sql/arguments.h"
#include "sql/machine_rows.h"
#include "sql/results.h"
#include "sql/round_call.h"
#include "platform/settings.h"
#include "sql/workload_type.h"
#include "take/cluster_lock.h"
#include "take/take.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

PG_FUNCTION_INFO_V1(test_spinlock_contention);
PG_FUNCTION_INFO_V1(test_spinlock_contention_pipelined);
PG_FUNCTION_INFO_V1(spinlock_workload);
PG_FUNCTION_INFO_V1(spinlock_run);
PG_FUNCTION_INFO_V1(spinlock_sweep);
PG_FUNCTION_INFO_V1(spinlock_path_sweep);
PG_FUNCTION_INFO_V1(spinlock_repeat);
PG_FUNCTION_INFO_V1(spinlock_trace);
PG_FUNCTION_INFO_V1(spinlock_trace_mark);
PG_FUNCTION_INFO_V1(spinlock_session);
PG_FUNCTION_INFO_V1(spinlock_compare);
PG_FUNCTION_INFO_V1(spinlock_compare_until);
PG_FUNCTION_INFO_V1(spinlock_round);
PG_FUNCTION_INFO_V1(spinlock_clock);
PG_FUNCTION_INFO_V1(spinlock_verdict);
PG_FUNCTION_INFO_V1(spinlock_take);
PG_FUNCTION_INFO_V1(spinlock_taken);
PG_FUNCTION_INFO_V1(spinlock_kinds);
PG_FUNCTION_INFO_V1(spinlock_paths);
PG_FUNCTION_INFO_V1(spinlock_path_details);
PG_FUNCTION_INFO_V1(spinlock_delays);
PG_FUNCTION_INFO_V1(spinlock_warnings);
PG_FUNCTION_INFO_V1(spinlock_worker_counts);
PG_FUNCTION_INFO_V1(spinlock_environment);
PG_FUNCTION_INFO_V1(spinlock_topology);
PG_FUNCTION_INFO_V1(spinlock_line_latency);

void
_PG_init(void)
{
	define_settings();
}

/* The two timing functions share their first four arguments and their last. */
static Datum
call_ring(FunctionCallInfo fcinfo, Pattern pattern, int fewest_workers, bool verify)
{
	const char *name = text_argument(fcinfo, PG_NARGS() - 1, "lock_kind");
	int messages = int_argument(fcinfo, 2, "repeat_count", 0, PG_INT32_MAX);
	int workers = int_argument(fcinfo, 3, "num_workers", fewest_workers, MAX_WORKERS);
	Datum queue_size = datum_argument(fcinfo, 0, "queue_size");
	Workload workload = ring_workload(pattern, queue_size, datum_argument(fcinfo, 1, "message"));
	Ring ring = {workload.queue_size,
				 workload.message,
				 messages,
				 workers,
				 pattern == PATTERN_PIPELINED,
				 verify,
				 choose_side(name, &workload).lock};

	check_workload_fits(&workload, workers);
	PG_RETURN_FLOAT8((double) time_ring(&ring) / NANOS_PER_MS);
}

Datum
test_spinlock_contention(PG_FUNCTION_ARGS)
{
	return call_ring(fcinfo, PATTERN_RING, 1, true);
}

Datum
test_spinlock_contention_pipelined(PG_FUNCTION_ARGS)
{
	return call_ring(fcinfo, PATTERN_PIPELINED, 0,
					 DatumGetBool(datum_argument(fcinfo, 4, "verify")));
}

Datum
spinlock_workload(PG_FUNCTION_ARGS)
{
	Workload workload = workload_from_arguments(fcinfo);

	return workload_datum(&workload, result_row(fcinfo)->columns->tdtypeid);
}

Datum
spinlock_run(PG_FUNCTION_ARGS)
{
	Rows *row = result_row(fcinfo);
	LocalExperiment *run = palloc0(sizeof(LocalExperiment));

	run->sides[0] = side_argument(fcinfo, 0, "lock_kind", 2, "workload");
	run->side_count = run->counts.count = 1;
	if (!PG_ARGISNULL(1))
		run->counts.workers[0] = int_argument(fcinfo, 1, "workers", 1, MAX_WORKERS);
	run->plan.rules = (Rules){
		.side_ns = duration_argument(fcinfo, 3, "duration", SHORTEST_SLICE_NS),
		.unbroken = true,
		.seed = draw_seed(),
	};
	if (PG_ARGISNULL(1))
		choose_one_worker_count(&run->counts);
	run_local_experiment(run);
	set_run(row, run);
	return row_datum(row);
}

/* The two sweeping functions have the same arguments. */
static Datum
run_sweep(FunctionCallInfo fcinfo)
{
	Rows *rows = result_set(fcinfo);
	LocalExperiment *sweep = palloc0(sizeof(LocalExperiment));
	Workload workload = workload_argument(fcinfo, 2, "workload");
	Datum *names;

	sweep->side_count = array_argument(fcinfo, 0, "lock_kinds", MAX_SIDES, &names);
	sweep->plan.rules.side_ns = duration_argument(fcinfo, 3, "duration", 2 * SHORTEST_SLICE_NS);
	sweep->plan.rules.seed = seed_argument(fcinfo, 4);
	for (int i = 0; i < sweep->side_count; i++)
		sweep->sides[i] = choose_side(TextDatumGetCString(names[i]), &workload);
	worker_counts_argument(fcinfo, 1, &sweep->counts);
	run_local_experiment(sweep);
	add_sweep_rows(rows, sweep);
	return (Datum) 0;
}

Datum
spinlock_sweep(PG_FUNCTION_ARGS)
{
	return run_sweep(fcinfo);
}

Datum
spinlock_path_sweep(PG_FUNCTION_ARGS)
{
	require_right_to_run(fcinfo);
	return run_sweep(fcinfo);
}

Datum
spinlock_repeat(PG_FUNCTION_ARGS)
{
	Side side;

	require_right_to_run(fcinfo);
	require_call_on_its_own(fcinfo);
	side = side_argument(fcinfo, 0, "lock_kind", 3, "workload");
	run_alone(&side, int_argument(fcinfo, 1, "operations", 0, PG_INT32_MAX),
			  int_argument(fcinfo, 2, "batches", 1, 100));
	PG_RETURN_VOID();
}

static void
require_right_to_trace(void)
{
	/* In a tool's cluster, a user's file may have ended as any role. */
	if (!superuser() && !disposable_cluster)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only a superuser may trace"));
}

Datum
spinlock_trace_mark(PG_FUNCTION_ARGS)
{
	require_right_to_trace();
	mark_for_clients(text_argument(fcinfo, 0, "what"));
	PG_RETURN_VOID();
}

Datum
spinlock_session(PG_FUNCTION_ARGS)
{
	if (IsTransactionBlock())
		ereport(
			ERROR, errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
			errmsg("the last statement is part of a transaction block"),
			errdetail("Only that statement is repeated, each time as a transaction of its own."),
			errhint("To repeat the whole file, give it to pgbench: -- -f FILE"));
	require_nothing_private();
	PG_RETURN_TEXT_P(cstring_to_text(session_as_statements()));
}

Datum
spinlock_trace(PG_FUNCTION_ARGS)
{
	Side sides[MAX_SIDES];
	Workload workload = workload_argument(fcinfo, 3, "workload");
	Datum *names;
	LocalSides row = {sides, array_argument(fcinfo, 0, "lock_kinds", MAX_SIDES, &names),
					  int_argument(fcinfo, 1, "workers", 1, MOST_TRACED_WORKERS)};

	require_right_to_trace();
	for (int i = 0; i < row.count; i++)
	{
		sides[i] = choose_side(TextDatumGetCString(names[i]), &workload);
		if (sides[i].operation->step == NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("a ring cannot be traced"));
	}
	run_traced_round(&row, int_argument(fcinfo, 2, "laps", 2, 1024));
	PG_RETURN_VOID();
}

/* The two comparing functions differ only in arguments 5 and 8, and after 10. */
static Datum
compare(FunctionCallInfo fcinfo, Rules rules)
{
	Rows *rows = result_set(fcinfo);
	LocalExperiment *comparison = palloc0(sizeof(LocalExperiment));
	Side *sides = comparison->sides;
	Judging judging = judging_arguments(fcinfo, 6);

	sides[0] = side_argument(fcinfo, 0, "baseline", 3, "workload");
	sides[1] = side_argument(fcinfo, 1, "candidate", PG_ARGISNULL(4) ? 3 : 4, "candidate_workload");
	comparison->side_count = 2;
	comparison->paired = true;
	worker_counts_argument(fcinfo, 2, &comparison->counts);
	rules.seed = seed_argument(fcinfo, 9);
	rules.confidence = confidence_per_row(
		judging.confidence, comparisons_argument(fcinfo, 10, comparison->counts.count));
	comparison->plan.rules = rules;

	run_local_experiment(comparison);
	add_comparison_rows(rows, comparison, judging.margin_pct);
	return (Datum) 0;
}

Datum
spinlock_compare(PG_FUNCTION_ARGS)
{
	int rounds = PG_ARGISNULL(8) ? 0 : int_argument(fcinfo, 8, "rounds", 2, MAX_ROUNDS);
	int64 both_ns =
		duration_argument(fcinfo, 5, "duration", 2 * SHORTEST_SLICE_NS * Max(rounds, 2));

	return compare(fcinfo, (Rules){.side_ns = both_ns / 2, .rounds = rounds});
}

Datum
spinlock_compare_until(PG_FUNCTION_ARGS)
{
	Rules rules = {.time_limit_ns = duration_argument(fcinfo, 5, "time_limit", SHORTEST_SLICE_NS)};

	if (!PG_ARGISNULL(8))
		rules.precision_pct = number_argument(fcinfo, 8, "precision_pct", 0.01, 100);
	if (!PG_ARGISNULL(11))
		rules.spread_ns = duration_argument(fcinfo, 11, "spread", 0);
	return compare(fcinfo, rules);
}

Datum
spinlock_round(PG_FUNCTION_ARGS)
{
	require_right_to_run(fcinfo);
	answer_round_call(fcinfo);
	return (Datum) 0;
}

Datum
spinlock_clock(PG_FUNCTION_ARGS)
{
	require_right_to_run(fcinfo);
	PG_RETURN_INT64(clock_ns());
}

Datum
spinlock_verdict(PG_FUNCTION_ARGS)
{
	Rows *row = result_row(fcinfo);
	double *baseline;
	double *candidate;
	int pairs = samples_argument(fcinfo, 0, "baseline", &baseline);
	int candidates = samples_argument(fcinfo, 1, "candidate", &candidate);
	Judging judging = judging_arguments(fcinfo, 2);
	Verdict verdict;

	if (candidates != pairs)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("baseline has %d samples but candidate has %d", pairs, candidates),
				errdetail("The samples are paired by position."));
	verdict = judge(baseline, candidate, pairs, judging.margin_pct,
					confidence_per_row(judging.confidence, comparisons_argument(fcinfo, 4, 1)));
	set_verdict(row, &verdict);
	set_number(row, "pairs_needed", ceil(verdict.data_needed * pairs));
	return row_datum(row);
}

Datum
spinlock_take(PG_FUNCTION_ARGS)
{
	NamedLock lock = lock_argument(fcinfo, 0, "lock_kind");
	int iterations = int_argument(fcinfo, 1, "iterations", 0, PG_INT32_MAX);
	Workload workload = workload_argument(fcinfo, 2, "workload");

	PG_RETURN_INT64(take_cluster_lock(&lock, &workload, iterations));
}

Datum
spinlock_taken(PG_FUNCTION_ARGS)
{
	NamedLock lock = lock_argument(fcinfo, 0, "lock_kind");
	int64 count = cluster_lock_count(&lock, DatumGetBool(datum_argument(fcinfo, 1, "reset")));

	if (count < 0)
		PG_RETURN_NULL();
	PG_RETURN_INT64(count);
}

Datum
spinlock_kinds(PG_FUNCTION_ARGS)
{
	Rows *rows = result_set(fcinfo);

	for (const LockKind *const *kind = lock_kinds; *kind != NULL; kind++)
	{
		const char *lack = (*kind)->lacks();

		set_text(rows, "lock_kind", (*kind)->name);
		set_integer(rows, "available", lack == NULL);
		set_text(rows, "description",
				 lack ? psprintf("%s; unavailable: %s", (*kind)->description, lack)
					  : (*kind)->description);
		set_integer(rows, "takes_delay", (*kind)->traits & LOCK_TAKES_DELAY);
		set_integer(rows, "shared_mode", (*kind)->traits & LOCK_HAS_SHARED_MODE);
		set_integer(rows, "for_clients", (*kind)->traits & LOCK_SERVES_CLIENTS);
		add_row(rows);
	}
	return (Datum) 0;
}

Datum
spinlock_paths(PG_FUNCTION_ARGS)
{
	Rows *rows = result_set(fcinfo);

	for (const ServerPath *const *path = all_paths; *path != NULL; path++)
	{
		const char *reason = why_unavailable(*path);

		set_text(rows, "name", (*path)->name);
		set_integer(rows, "available", reason == NULL);
		set_text(rows, "why_unavailable", reason);
		set_text(rows, "stresses", (*path)->stresses);
		set_text(rows, "stands_for", (*path)->stands_for);
		set_text(rows, "harm", (*path)->harm);
		set_text(rows, "proof", (*path)->proof);
		add_row(rows);
	}
	return (Datum) 0;
}

Datum
spinlock_path_details(PG_FUNCTION_ARGS)
{
	Rows *rows = result_set(fcinfo);

	for (const ServerPath *const *path = all_paths; *path != NULL; path++)
	{
		set_text(rows, "name", (*path)->name);
		set_integer(rows, "is_custom", is_custom_path(*path));
		set_integer(rows, "takes_argument", (*path)->accept != NULL);
		set_text(rows, "source_files", (*path)->source_files);
		add_row(rows);
	}
	return (Datum) 0;
}

Datum
spinlock_delays(PG_FUNCTION_ARGS)
{
	Rows *rows = result_set(fcinfo);

	for (const SpinDelay *delay = spin_delays; delay->name != NULL; delay++)
	{
		set_text(rows, "delay", delay->name);
		set_integer(rows, "available", delay_is_available(delay));
		set_number(rows, "cost_ns", delay_is_available(delay) ? delay_cost_ns(delay) : NAN);
		add_row(rows);
	}
	return (Datum) 0;
}

Datum
spinlock_warnings(PG_FUNCTION_ARGS)
{
	Rows *rows = result_set(fcinfo);

	for (int code = 0; code < WARNING_COUNT; code++)
	{
		set_text(rows, "warning", warning_texts[code].code);
		set_text(rows, "meaning", warning_texts[code].meaning);
		add_row(rows);
	}
	return (Datum) 0;
}

Datum
spinlock_worker_counts(PG_FUNCTION_ARGS)
{
	Rows *rows = result_set(fcinfo);
	WorkerCounts counts;

	worker_counts_argument(fcinfo, 0, &counts);
	if (!PG_ARGISNULL(0))
		require_worker_slots(&counts);
	for (int i = 0; i < counts.count; i++)
	{
		set_integer(rows, "workers", counts.workers[i]);
		set_warnings(rows, counts.warnings);
		add_row(rows);
	}
	return (Datum) 0;
}

static void
add_fact_row(void *rows, const char *name, const char *value)
{
	set_text(rows, "name", name);
	set_text(rows, "value", value);
	add_row(rows);
}

Datum
spinlock_environment(PG_FUNCTION_ARGS)
{
	FactSink sink = {add_fact_row, result_set(fcinfo)};

	describe_host(&sink);
	describe_build(&sink);
	return (Datum) 0;
}

Datum
spinlock_topology(PG_FUNCTION_ARGS)
{
	require_right_to_run(fcinfo);
	add_topology_rows(result_set(fcinfo));
	return (Datum) 0;
}

Datum
spinlock_line_latency(PG_FUNCTION_ARGS)
{
	require_right_to_run(fcinfo);
	add_latency_rows(result_set(fcinfo),
					 int_argument(fcinfo, 0, "pairs", 1, MOST_PAIRS_PER_DISTANCE));
	return (Datum) 0;
}
