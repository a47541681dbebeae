/*
 * session.c
 *	  Queries on a connection to a server, which session_open.c has opened.
 *
 * Each query has a transaction of its own, with our settings local to it, so
 * that nothing stays behind in a pooler's server connection.  A connection that
 * was closed for being idle is opened again.  Nothing here blocks: we must be
 * able to save our rows and leave even if the server is stopped.
 */
#include "postgres_fe.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/string.h"

#include "sides/progress_bar.h"
#include "platform/clock.h"
#include "sides/session.h"
#include "support/errors.h"
#include "support/signals.h"

#define POLL_MS 200

/* After so many polls with a cancel request, closing the connection has to do. */
#define MOST_CANCELS 8

Fault first_fault;
int64 longest_silence_ns;
void (*before_giving_up)(void);

void
note_fault(Session *session, const char *what, const PGresult *error)
{
	const char *sqlstate = PQresultErrorField(error, PG_DIAG_SQLSTATE);
	const char *context = PQresultErrorField(error, PG_DIAG_CONTEXT);

	if (first_fault.session == NULL && !interrupted)
		first_fault = (Fault){session, valid_utf8(what), sqlstate ? pg_strdup(sqlstate) : NULL,
							  context ? valid_utf8(context) : NULL};
}

/* Reports it, if so. */
bool
has_gone_silent(Session *session, int64 since)
{
	const char *what = "the server stopped answering";

	if (longest_silence_ns == 0 || clock_ns() - since < longest_silence_ns)
		return false;
	tell("error", "%s", what);
	note_fault(session, what, NULL);
	return true;
}

void
give_up(void)
{
	if (before_giving_up != NULL)
		before_giving_up();
	exit_with_error();
}

static bool
await_socket(const Session *session, short events)
{
	struct pollfd socket = {.fd = PQsocket(session->connection), .events = events};

	if (poll(&socket, 1, POLL_MS) > 0)
		return true;
	show_progress(session->experiment);
	return false;
}

/* PQcancel() waits for the postmaster, so a child process calls it. */
static bool
cancel_and_await(const Session *session)
{
	pid_t child = fork();
	bool readable;

	if (child == 0)
	{
		char problem[256];

		alarm(2);
		_exit(!PQcancel(PQgetCancel(session->connection), problem, sizeof(problem)));
	}
	readable = await_socket(session, POLLIN);
	if (child > 0 && kill(child, SIGKILL) == 0)
		waitpid(child, NULL, 0);
	return readable;
}

/* Returns the first error or else the last result; NULL if we lost or gave up the connection. */
static PGresult *
await_result(Session *session)
{
	int64 since = clock_ns();
	PGresult *kept = NULL;
	int cancels = 0;

	for (;;)
	{
		PGresult *result;

		while (PQisBusy(session->connection))
		{
			if ((interrupted && cancels++ == MOST_CANCELS) || has_gone_silent(session, since))
				return NULL;
			if ((interrupted ? cancel_and_await(session) : await_socket(session, POLLIN)) &&
				!PQconsumeInput(session->connection))
				return PQresultStatus(kept) == PGRES_FATAL_ERROR ? kept : NULL;
		}
		if ((result = PQgetResult(session->connection)) == NULL)
			return kept;
		if (kept != NULL && PQresultStatus(kept) == PGRES_FATAL_ERROR)
			PQclear(result);
		else
		{
			PQclear(kept);
			kept = result;
		}
	}
}

static PGresult *
run_statements(Session *session, const char *sql)
{
	return !interrupted && PQsendQuery(session->connection, sql) ? await_result(session) : NULL;
}

static bool
reconnect(const Session *session)
{
	PostgresPollingStatusType status =
		PQresetStart(session->connection) ? PGRES_POLLING_WRITING : PGRES_POLLING_FAILED;

	while (!interrupted && (status == PGRES_POLLING_READING || status == PGRES_POLLING_WRITING))
		if (await_socket(session, status == PGRES_POLLING_READING ? POLLIN : POLLOUT))
			status = PQresetPoll(session->connection);
	return status == PGRES_POLLING_OK;
}

static void
suggest_grant(Session *session)
{
	const char *grant = try_value(
		session,
		"SELECT format('GRANT EXECUTE ON FUNCTION %s TO %I;', "
		"string_agg(format('%s.%s', pronamespace::regnamespace, proname), ', ' ORDER BY proname), current_user) "
		"FROM pg_proc WHERE probin = 'test_spinlock_contention' "
		"AND proname ~ '^spinlock_(run|delays|worker_counts|environment)$' "
		"AND NOT has_function_privilege(oid, 'EXECUTE') HAVING count(*) > 0");

	if (grant != NULL)
		tell("hint", "As a superuser, run: %s", grant);
}

static void
suggest_update(Session *session)
{
	const char *version = try_value(
		session, "SELECT extversion FROM pg_extension WHERE extname = 'test_spinlock_contention'");

	if (version != NULL && strcmp(version, SPINBENCH_VERSION) != 0)
		tell(
			"hint",
			"The database has version %s of the extension. Install " SPINBENCH_VERSION
			" on the server, and as a superuser run in that database: ALTER EXTENSION test_spinlock_contention UPDATE;",
			version);
}

static void
report_failure(Session *session, const PGresult *result)
{
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (interrupted || (result == NULL && first_fault.session == session))
		return;
	if (message == NULL)
	{
		char *lost = pg_strdup(PQerrorMessage(session->connection));

		pg_strip_crlf(lost);
		message = psprintf("lost the connection: %s", lost);
	}
	tell("error", "%s%s%s", session->origin ? session->origin : "", session->origin ? ": " : "",
		 message);
	note_fault(session, psprintf("%s%s%s", message, detail ? ". " : "", detail ? detail : ""),
			   result);
	if (detail != NULL)
		tell("detail", "%s", detail);
	if (hint != NULL)
		tell("hint", "%s", hint);
	if (sqlstate != NULL && strcmp(sqlstate, "42501") == 0)
		suggest_grant(session);
	if (sqlstate != NULL && strcmp(sqlstate, "42883") == 0)
		suggest_update(session);
}

static bool
begin_transaction(Session *session)
{
	PGresult *result = run_statements(session, session->preamble);
	bool begun;

	if (PQstatus(session->connection) == CONNECTION_BAD && reconnect(session))
		result = run_statements(session, session->preamble);
	if (PQresultStatus(result) != PGRES_TUPLES_OK)
	{
		report_failure(session, result);
		return false;
	}
	if (session->started_at == NULL)
		session->started_at = pg_strdup(PQgetvalue(result, 0, 0));
	begun = strcmp(session->started_at, PQgetvalue(result, 0, 0)) == 0;
	if (!begun)
		tell("error", "the server has been restarted or replaced since we began");
	PQclear(result);
	return begun;
}

bool
send_query(Session *session, const char *sql, int count, const char *const *parameters)
{
	if (!begin_transaction(session))
		return false;
	if (PQsendQueryParams(session->connection, sql, count, NULL, parameters, NULL, NULL, 0))
		return true;
	report_failure(session, NULL);
	return false;
}

PGresult *
finish_query(Session *session, bool quietly)
{
	PGresult *result = await_result(session);

	/* We write nothing, so this serves after success too. */
	if (result != NULL && PQstatus(session->connection) == CONNECTION_OK)
		PQclear(run_statements(session, "ROLLBACK"));
	if (PQresultStatus(result) == PGRES_TUPLES_OK)
		return result;
	if (!quietly)
		report_failure(session, result);
	PQclear(result);
	return NULL;
}

PGresult *
query(Session *session, const char *sql, int count, const char *const *parameters)
{
	return send_query(session, sql, count, parameters) ? finish_query(session, false) : NULL;
}

PGresult *
require_rows(Session *session, const char *sql, int count, const char *const *parameters)
{
	PGresult *result = query(session, sql, count, parameters);

	if (result == NULL)
		give_up();
	return result;
}

const char *
try_value(Session *session, const char *sql)
{
	PGresult *result = send_query(session, sql, NO_PARAMETERS) ? finish_query(session, true) : NULL;
	const char *value = PQntuples(result) > 0 && !PQgetisnull(result, 0, 0)
		? pg_strdup(PQgetvalue(result, 0, 0))
		: NULL;

	PQclear(result);
	return value;
}

/* Returns false if we were interrupted. */
bool
pause_for(int64 nanoseconds, const Experiment *experiment)
{
	int64 until = clock_ns() + nanoseconds;

	for (int64 left_ns; !interrupted && (left_ns = until - clock_ns()) > 0;)
	{
		pg_usleep((long) (Min(left_ns, POLL_MS * NANOS_PER_MS) / NANOS_PER_US) + 1);
		if (left_ns > POLL_MS * NANOS_PER_MS)
			show_progress(experiment);
	}
	return !interrupted;
}
