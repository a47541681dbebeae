/*
 * statements.c
 *	  Paths that run SQL: a few of ours, and the user's own.  They go through the
 *	  executor, but have no client to wait for.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "operations/script.h"

/* The callbacks of a path that runs a script of ours. */
#define SCRIPT_CALLBACKS(path, text) \
	static void set_up_##path(PathWorker *me) \
	{ \
		set_script_up(me, text, OUR_SCRIPT); \
	} \
	static void join_##path(PathWorker *me) \
	{ \
		join_script(me, text, OUR_SCRIPT); \
	}

#define RUNS_SCRIPT(path) \
	.runs_sql = true, .shared_size = sizeof(SharedScript), .set_up = set_up_##path, \
	.join = join_##path, .enter = enter_script, .leave = leave_script

#define ACCOUNTS \
	"CREATE TABLE accounts WITH (fillfactor = 50) AS " \
	"SELECT id, 0 AS balance FROM generate_series(0::int8, 4095) id; " \
	"ALTER TABLE accounts ADD PRIMARY KEY (id); SET enable_seqscan = off; SET enable_bitmapscan = off; "

static void
run_for_one_row(PathWorker *me)
{
	run_prepared_statement(me);
	require_result(rows_processed(me) == me->steps + 1, "did not find exactly one row");
}

static const char *
lacks_stat_statements(void)
{
	/* If postgresql.conf has a setting that no module has defined, it is a placeholder. */
	if (GetConfigOption("pg_stat_statements.max", true, false) == NULL ||
		(GetConfigOptionFlags("pg_stat_statements.max", true) & GUC_CUSTOM_PLACEHOLDER))
		return "shared_preload_libraries lacks pg_stat_statements";
	return NULL;
}

/*
 * CREATE EXTENSION would show in a concurrent pg_dump.  So this declares the view's
 * function itself, in a form that the module has kept since PostgreSQL 13.
 */
SCRIPT_CALLBACKS(
	stat_statements,
	"CREATE FUNCTION statements(bool, OUT oid, OUT oid, OUT int8, OUT text, "
	"OUT plans int8, OUT float8, OUT float8, OUT float8, OUT float8, OUT float8, "
	"OUT calls int8, OUT float8, OUT float8, OUT float8, OUT float8, OUT float8, "
	"OUT int8, OUT int8, OUT int8, OUT int8, OUT int8, OUT int8, OUT int8, OUT int8, OUT int8, OUT int8, "
	"OUT int8, OUT float8, OUT float8, OUT int8, OUT int8, OUT numeric) RETURNS SETOF record "
	"AS '$libdir/pg_stat_statements', 'pg_stat_statements_1_8' LANGUAGE C; "
	"SET pg_stat_statements.track = 'all'; SET pg_stat_statements.track_planning = on; "
	"SELECT true AS counted")

static bool
plans_were_counted(PathWorker *me)
{
	int64 entries;

	if (me->number > 0)
		return true;
	enter_script(me);
	entries = run_statement(
		me,
		psprintf("SELECT FROM statements(false) WHERE plans >= %lld AND calls >= %lld",
				 (long long) me->steps, (long long) me->steps));
	leave_script(me);
	return entries > 0;
}

DEFINE_PATH(
	stat_statements,
	.stresses = "plans and runs one statement, which pg_stat_statements counts under one spinlock",
	.stands_for = "one hot query, with track_planning on", .source_files = "pg_stat_statements",
	.harm = "writes WAL and adds to the statistics", .lacks = lacks_stat_statements,
	RUNS_SCRIPT(stat_statements), .step = plan_and_run_statement,
	.proof = "pg_stat_statements has counted a plan and a call for each step",
	.prove = plans_were_counted);

#define STEPS_PER_READING 16

static void
count_and_now_and_then_read(PathWorker *me)
{
	plan_and_run_statement(me);
	if ((me->steps + me->number) % STEPS_PER_READING == 0)
		require_result(run_statement(me, "SELECT FROM statements(true)") > 0,
					   "lost all of pg_stat_statements");
}

DEFINE_PATH(
	stat_readers,
	.stresses = "as stat_statements, and every 16th step also reads all of pg_stat_statements",
	.stands_for = "monitoring beside a hot query", .source_files = "pg_stat_statements",
	.harm = "writes WAL and adds to the statistics", .lacks = lacks_stat_statements,
	RUNS_SCRIPT(stat_statements), .step = count_and_now_and_then_read,
	.proof = "each reading has entries, and no step went uncounted", .prove = plans_were_counted);

SCRIPT_CALLBACKS(sql_select,
				 ACCOUNTS "SELECT balance FROM accounts WHERE id = ($1 + $2 * 61) % 4096")

DEFINE_PATH(sql_select, .stresses = "reads one row by its primary key, with a prepared statement",
			.stands_for = "pgbench -S -M prepared, without the client", .harm = "writes WAL",
			RUNS_SCRIPT(sql_select), .step = run_for_one_row, .proof = "each step returns one row");

SCRIPT_CALLBACKS(sql_insert,
				 "CREATE TABLE events (id bigserial PRIMARY KEY, worker int); "
				 "INSERT INTO events (worker) VALUES ($1)")

DEFINE_PATH(sql_insert, .stresses = "inserts a row with a serial key into one table, and commits",
			.stands_for = "a log or a queue that all sessions add to", .harm = "writes WAL",
			RUNS_SCRIPT(sql_insert), .step = run_for_one_row, .proof = "each step inserts one row");

SCRIPT_CALLBACKS(sql_update,
				 ACCOUNTS
				 "SET default_transaction_isolation = 'read committed'; "
				 "UPDATE accounts SET balance = balance + 1 WHERE id = ($1 * 7 + $2 * 61) % 4096")

DEFINE_PATH(sql_update, .stresses = "updates one of 4,096 rows by its primary key, and commits",
			.stands_for = "pgbench -N, without the client", .harm = "writes WAL",
			RUNS_SCRIPT(sql_update), .step = run_for_one_row, .proof = "each step updates one row");

static const char *
users_script(const PathWorker *me)
{
	return me->argument != NULL ? me->argument : "SELECT 1";
}

static void
set_users_script_up(PathWorker *me)
{
	set_script_up(me, users_script(me), USERS_SCRIPT);
}

static void
join_users_script(PathWorker *me)
{
	join_script(me, users_script(me), USERS_SCRIPT);
}

DEFINE_PATH(sql,
			.stresses = "runs your own prepared statement, named as sql:SET-UP; ...; STATEMENT",
			.stands_for = "a statement of your own, or else SELECT 1", .accept = accept_script,
			.runs_sql = true, .shared_size = sizeof(SharedScript), .set_up = set_users_script_up,
			.join = join_users_script, .enter = enter_script, .step = run_prepared_statement,
			.leave = leave_script, .proof = "the statement raises no error");
