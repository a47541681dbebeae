/*
 * servers.c
 *	  Two servers, taking turns in random order.
 *
 * A side may be several instances.  An instance keeps its code layout and its
 * memory for as long as it runs, and more turns cannot average those out, so
 * then each pair of instances is one sample.
 */
#include "postgres_fe.h"

#include "commands.h"
#include "errors.h"
#include "pace.h"
#include "pgbench.h"
#include "platform/random.h"
#include "result.h"
#include "server_settings.h"

#define USUAL_RUNS 30
#define USUAL_RUN_SECONDS 0.1
#define USUAL_PGBENCH_RUNS 6
#define USUAL_PGBENCH_SECONDS 3

static const char *const roles[] = {"baseline", "candidate"};

typedef struct Match
{
	const Options *options;
	Session *sessions[2][MAX_INSTANCES];
	int instances;
	int runs; /* of each side for each row */
	const char *lock;
	const char *workload; /* NULL for pgbench */
	uint64 seed;
	uint64 random;
	int uncontended_runs; /* in the row under way */
	Json *warnings; /* that hold for every row */
} Match;

static void
copy_once(Json *row, const char *key, const Json *value)
{
	if (json_get(row, key) == NULL)
		json_add(row, key, memcpy(json_new(value->type, NULL), value, sizeof(Json)));
}

/* Returns the rate, or 0 on failure.  "row" gains what the run told besides. */
static double
run_side(Match *match, int side, int instance, int count, double seconds, Json *row)
{
	Session *session = match->sessions[side][instance];
	Json *run;

	if (match->workload == NULL)
		return run_pgbench(session, match->options->pgbench_arguments, count, (int) seconds,
						   json_get(row, psprintf("%s_waits", roles[side])));

	run = query_json(session, "SELECT to_json(r) FROM spinlock_run($1, $2, $3, $4) r",
					 PARAMETERS(match->lock, psprintf("%d", count), match->workload,
								psprintf("%.6f s", seconds)));
	if (run == NULL)
		return 0;
	for (const Json *code = json_first(json_get(run, "warnings")); code; code = code->next)
	{
		if (strcmp(code->text, "uncontended") == 0)
			match->uncontended_runs++;
		else
			add_row_warning(row, code->text);
	}
	copy_once(row, psprintf("%s_page_size", roles[side]), json_get(run, "page_size"));
	copy_once(row, "workload", json_get(run, "workload"));
	return json_number(run, "ops_per_sec");
}

static Json *
new_row(const Match *match, int count)
{
	Json *row = json_new(JSON_OBJECT, NULL);

	json_add(row, "workers", json_new_number(count));
	json_add(row, "seed", json_new(JSON_NUMBER, psprintf(UINT64_FORMAT, match->seed)));
	json_add(row, "warnings", json_new(JSON_ARRAY, NULL));
	for (const Json *code = json_first(match->warnings); code; code = code->next)
		add_row_warning(row, code->text);
	for (int side = 0; side < 2; side++)
	{
		json_add(row, psprintf("%s_runs", roles[side]), json_new(JSON_ARRAY, NULL));
		if (match->workload == NULL)
			json_add(row, psprintf("%s_waits", roles[side]), json_new(JSON_OBJECT, NULL));
		else
			json_add_string(row, roles[side], match->lock);
	}
	return row;
}

static const char *
runs_as_text(const Json *row, int side)
{
	StringInfoData text;

	initStringInfo(&text);
	json_write(&text, json_get(row, psprintf("%s_runs", roles[side])), 0);
	return text.data;
}

/*
 * Run n belongs to sample n modulo the number of samples.  Where instances are
 * the samples, more time alone may never decide a row, so none is suggested.
 */
static bool
judge_row(const Match *match, Json *row, double duration)
{
	Json *verdict = query_json(
		match->sessions[0][0],
		"WITH samples AS (SELECT (n - 1) % $3 AS i, exp(avg(ln(b::float8))) AS b, exp(avg(ln(c::float8))) AS c "
		"FROM ROWS FROM (json_array_elements_text($1), json_array_elements_text($2)) WITH ORDINALITY r(b, c, n) GROUP BY 1), "
		"sides AS (SELECT exp(avg(ln(b))) AS baseline_ops, exp(avg(ln(c))) AS candidate_ops, "
		"array_agg(b ORDER BY i) AS baseline_samples, array_agg(c ORDER BY i) AS candidate_samples FROM samples) "
		"SELECT to_json(r) FROM (SELECT *, ceil($7::float8 * pairs_needed / $3) AS seconds_needed "
		"FROM sides, spinlock_verdict(baseline_samples, candidate_samples, $4, $5, $6)) r",
		PARAMETERS(runs_as_text(row, 0), runs_as_text(row, 1),
				   psprintf("%d", match->instances > 1 ? match->instances : match->runs),
				   match->options->margin, match->options->confidence,
				   psprintf("%d", match->options->counts.length),
				   match->instances > 1 ? NULL : psprintf("%f", duration)));

	for (Json *member = json_first(verdict), *next; member; member = next)
	{
		next = member->next;
		json_add(row, member->key, member);
	}
	return verdict != NULL;
}

/* pgbench takes no fractions. */
static double
whole_seconds(double seconds)
{
	return Max((int) (seconds + 1e-9), 1);
}

/* NULL on failure. */
static Json *
measure_row(Match *match, int count, double duration)
{
	Json *row = new_row(match, count);
	double seconds = duration / (2 * match->runs);

	if (match->workload == NULL)
		seconds = whole_seconds(seconds);

	/* Negative runs warm each instance up, and are thrown away. */
	for (int run = -match->instances; run < match->runs; run++)
	{
		Json *into = run < 0 ? new_row(match, count) : row;
		int first = (int) random_below(&match->random, 2);

		if (run == 0)
			match->uncontended_runs = 0;
		for (int turn = 0; turn < 2; turn++)
		{
			int side = first ^ turn;
			double rate = run_side(match, side, (run + match->instances) % match->instances, count,
								   seconds, into);

			if (rate == 0)
				return NULL;
			json_add(json_get(into, psprintf("%s_runs", roles[side])), NULL, json_new_number(rate));
		}
	}

	/* Most runs of both sides; one quiet run does not make a quiet row. */
	if (match->uncontended_runs > 3 * match->runs / 2)
		add_row_warning(row, "uncontended");
	return judge_row(match, row, 2 * match->runs * seconds) ? row : NULL;
}

static void
warn_all_rows(Match *match, Json *texts, const char *code, const char *meaning)
{
	json_add_string(match->warnings, NULL, code);
	if (meaning != NULL)
		json_add_string(texts, code, meaning);
}

/* Connects to every instance, and notes what the comparison cannot show. */
static Json *
meet_servers(Match *match)
{
	const Options *options = match->options;
	Json *environments[2] = {0};
	Json *binaries[2];
	Json *texts;
	Json *result;

	for (int side = 0; side < 2; side++)
	{
		const Json *conninfo = json_first(side == 0 ? options->baselines : options->candidates);

		binaries[side] = json_new(JSON_ARRAY, NULL);
		for (int i = 0; conninfo; i++, conninfo = conninfo->next)
		{
			Json *environment;

			match->sessions[side][i] = open_session(conninfo->text, options->prompt);
			environment = read_environment(match->sessions[side][i]);
			if (i == 0)
				environments[side] = environment;
			if (!json_has_string(binaries[side], json_text(environment, "server_hash")))
				json_add_string(binaries[side], NULL, json_text(environment, "server_hash"));
		}
	}

	texts = read_warning_texts(match->sessions[0][0]);
	if (json_count(binaries[0]) == 1 && json_count(binaries[1]) == 1 &&
		*binaries[0]->first->text != '\0' && json_has_string(binaries[1], binaries[0]->first->text))
		warn_all_rows(
			match, texts, "same_binary",
			"Both sides run the same server binary; if one should be patched, check which was installed and started.");
	else if (Min(json_count(binaries[0]), json_count(binaries[1])) < Max(match->instances, 2))
		warn_all_rows(
			match, texts, "one_layout",
			"The interval leaves out the server's code layout, which alone can move a result; give each instance a build with a link order of its own.");
	if (match->instances == 1)
		warn_all_rows(
			match, texts, "one_instance",
			"With one instance on each side, the interval leaves out where its code and memory happen to lie; tools/ab uses several.");
	if (strcmp(json_text(environments[0], "assertions"), "on") == 0 ||
		strcmp(json_text(environments[1], "assertions"), "on") == 0)
		warn_all_rows(match, texts, "assert_build", NULL);

	note_differing_settings(match->sessions[0][0], match->sessions[1][0], environments);
	result = new_result(options, environments[0], texts);
	json_add(result, "candidate_environment", environments[1]);
	return result;
}

/* The baseline's calibration serves both, or its error would pass for the patch. */
static void
prepare_workload(Match *match, Options *options)
{
	Session *baseline = match->sessions[0][0];
	bool few_slots = settle_worker_counts(baseline, &options->counts);

	for (int side = 0; side < 2; side++)
		for (int i = 0; i < match->instances; i++)
			settle_worker_counts(match->sessions[side][i], &options->counts);
	if (few_slots)
		json_add_string(match->warnings, NULL, "few_slots");

	match->lock = json_first(options->operands) ? json_first(options->operands)->text : "s_lock";
	if (json_get(options->workload, "loops_per_us") == NULL)
		json_add_string(
			options->workload, "loops_per_us",
			require_json(
				baseline,
				"SELECT to_json((workload).loops_per_us) FROM spinlock_run('none', 1, duration => '10ms')",
				0, NULL)
				->text);
	match->workload = resolve_workload(baseline, options->workload);
	for (int side = 0; side < 2; side++)
		try_lock(match->sessions[side][0], match->lock, match->workload);
}

static void
prepare_pgbench(Options *options, const Json *result)
{
	int cpus = (int) strtol(json_text(json_get(result, "environment"), "usable_cpus"), NULL, 10);

	if (options->counts.length == 0)
		options->counts = (Counts){2, {cpus, 4 * cpus}};
}

static void
plan_rows(Match *match, Options *options, bool pgbench)
{
	int runs = pgbench ? USUAL_PGBENCH_RUNS : USUAL_RUNS;

	/* The same number for every instance. */
	if (options->rounds > 0)
		runs = options->rounds;
	else if (pgbench && match->instances > 1)
		runs = match->instances;
	match->runs = (runs + match->instances - 1) / match->instances * match->instances;
	if (pgbench && options->duration > 2 * match->runs)
		options->duration = 2 * match->runs * whole_seconds(options->duration / (2 * match->runs));

	for (int i = 0; i < options->counts.length; i++)
	{
		double with_warm_up = match->runs + match->instances;
		double start_up =
			0.025 + options->counts.values[i] * SECONDS_PER_WORKER * (pgbench ? 2 : 1);

		pace_plan_step((StepCost){(pgbench ? 1 : 1.1) * with_warm_up / match->runs,
								  2 * with_warm_up * start_up});
	}
	pace_begin(options, 2 * match->runs * (pgbench ? USUAL_PGBENCH_SECONDS : USUAL_RUN_SECONDS),
			   2 * match->runs * (pgbench ? 1 : 0.005));
}

Json *
measure_servers(Options *options)
{
	bool pgbench = options->pgbench_arguments != NULL;
	Match match = {.options = options,
				   .instances = json_count(options->baselines),
				   .warnings = json_new(JSON_ARRAY, NULL)};
	Json *result;
	Json *rows;

	if (match.instances == 0 || match.instances > MAX_INSTANCES ||
		json_count(options->candidates) != match.instances)
		fail_usage(
			"servers needs --baseline and --candidate, each the same number of times, at most %d",
			MAX_INSTANCES);
	if (pgbench && (json_first(options->operands) || json_first(options->workload)))
		fail_usage("a lock or a workload option has no effect on pgbench; its script decides");
	if (pgbench)
		check_pgbench(options->pgbench_arguments);
	match.seed = options->seed ? strtoull(options->seed, NULL, 10)
							   : (uint64) (seconds_now() * 1e6) % 1000000000;
	match.random = match.seed;

	result = meet_servers(&match);
	if (pgbench)
		prepare_pgbench(options, result);
	else
		prepare_workload(&match, options);
	plan_rows(&match, options, pgbench);

	rows = add_section(result, pgbench ? "pgbench" : "servers",
					   psprintf("%s on two servers, %d instance%s each",
								pgbench ? "pgbench" : match.lock, match.instances,
								match.instances > 1 ? "s" : ""));
	for (int i = 0; i < options->counts.length; i++)
	{
		Json *row = measure_row(&match, options->counts.values[i], pace_next_step());

		if (row == NULL)
			return result;
		json_add(rows, NULL, row);
	}
	mark_complete(result);
	return result;
}
