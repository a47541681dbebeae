/*
 * session.c
 *	  A connection to a server that has the extension.
 */
#include "postgres_fe.h"

#include <poll.h>

#include "common/string.h"

#include "errors.h"
#include "pace.h"
#include "session.h"
#include "workload_options.h"

#define POLL_MS 200

/* After so many cancel requests, closing the connection has to do. */
#define MOST_CANCELS 15

static void
send_cancel(PGconn *connection)
{
	PGcancel *cancel = PQgetCancel(connection);
	char problem[256];

	if (cancel != NULL)
		(void) PQcancel(cancel, problem, sizeof(problem));
	PQfreeCancel(cancel);
}

/* The first result, or NULL if the connection failed or we gave up on it. */
static PGresult *
await_result(PGconn *connection)
{
	PGresult *first = NULL;
	int cancels = 0;

	for (;;)
	{
		PGresult *result;

		while (PQisBusy(connection))
		{
			struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};

			if (interrupted && cancels++ == MOST_CANCELS)
				return first;
			if (interrupted)
				send_cancel(connection);
			if (poll(&socket, 1, POLL_MS) > 0 && !PQconsumeInput(connection))
				return first;
			pace_show();
		}
		result = PQgetResult(connection);
		if (result == NULL)
			return first;
		if (first == NULL)
			first = result;
		else
			PQclear(result);
	}
}

static void
suggest_grant(PGconn *connection)
{
	PGresult *result = PQexec(
		connection,
		"SELECT format('GRANT EXECUTE ON FUNCTION %s TO %I;', "
		"string_agg(format('%s.%s', pronamespace::regnamespace, proname), ', ' ORDER BY proname), current_user) "
		"FROM pg_proc WHERE probin = 'test_spinlock_contention' AND proname ~ '^spinlock_(?!take)' "
		"AND NOT has_function_privilege(oid, 'EXECUTE') HAVING count(*) > 0");

	if (PQntuples(result) == 1)
		tell("hint", "As a superuser, run: %s", PQgetvalue(result, 0, 0));
	PQclear(result);
}

static void
report_failure(PGconn *connection, const PGresult *result)
{
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (message == NULL)
	{
		char *lost = pg_strdup(PQerrorMessage(connection));

		pg_strip_crlf(lost);
		message = psprintf("lost the connection: %s", lost);
	}
	tell("error", "%s", message);
	if (detail != NULL)
		tell("detail", "%s", detail);
	if (hint != NULL)
		tell("hint", "%s", hint);
	if (sqlstate != NULL && strcmp(sqlstate, "42501") == 0)
		suggest_grant(connection);
}

Json *
query_json(Session *session, const char *sql, int count, const char *const *parameters)
{
	PGresult *result = NULL;
	Json *value = NULL;

	if (!interrupted && PQsendQueryParams(session, sql, count, NULL, parameters, NULL, NULL, 0))
		result = await_result(session);
	if (PQresultStatus(result) == PGRES_TUPLES_OK)
	{
		const char *text =
			PQntuples(result) == 0 || PQgetisnull(result, 0, 0) ? "null" : PQgetvalue(result, 0, 0);
		const char *problem;

		value = json_read(text, strlen(text), &problem);
		if (value == NULL)
			tell("error", "could not read the server's answer: %s", problem);
	}
	else if (!interrupted)
		report_failure(session, result);
	PQclear(result);
	return value;
}

Json *
require_json(Session *session, const char *sql, int count, const char *const *parameters)
{
	Json *value = query_json(session, sql, count, parameters);

	if (value == NULL)
		exit_with_error();
	return value;
}

static Session *
connect_session(const char *dbname, PasswordPrompt prompt)
{
	for (bool ask = prompt == PROMPT_ALWAYS;; ask = true)
	{
		const char *keywords[] = {"password", "dbname", "client_encoding",
								  "fallback_application_name", NULL};
		const char *values[] = {ask ? simple_prompt("Password: ", false) : NULL, dbname, "UTF8",
								"spinbench", NULL};
		Session *session = PQconnectdbParams(keywords, values, true);
		char *problem;

		if (PQstatus(session) == CONNECTION_OK)
			return session;
		problem = pg_strdup(PQerrorMessage(session));
		pg_strip_crlf(problem);
		if (ask || prompt == PROMPT_NEVER || !PQconnectionNeedsPassword(session))
			fail("%s", problem);
		PQfinish(session);
	}
}

Session *
open_session(const char *dbname, PasswordPrompt prompt)
{
	Session *session = connect_session(dbname, prompt);
	const Json *found;

	PQclear(PQexec(
		session,
		"SET search_path = ''; SET client_min_messages = warning; SET extra_float_digits = 1; SET intervalstyle = iso_8601"));

	/* So that the server stops if we are killed; not every platform can. */
	PQclear(PQexec(session, "SET client_connection_check_interval = 500"));

	found = require_json(
		session,
		"SELECT json_build_object('schema', (SELECT set_config('search_path', extnamespace::regnamespace::text, false) "
		"FROM pg_extension WHERE extname = $1), 'installed', (SELECT name FROM pg_available_extensions WHERE name = $1))",
		PARAMETERS("test_spinlock_contention"));
	if (*json_text(found, "schema") != '\0')
		return session;
	tell("error", "database \"%s\" lacks the extension test_spinlock_contention", PQdb(session));
	tell("hint",
		 "%sAs a superuser, run in that database: CREATE EXTENSION test_spinlock_contention;",
		 *json_text(found, "installed")
			 ? ""
			 : "On the server, run \"make install\" with its PG_CONFIG. ");
	exit_with_error();
}

/* Returns the text of a spinlock_workload value. */
const char *
resolve_workload(Session *session, const Json *fields)
{
	const char **values = pg_malloc((json_count(fields) + 1) * sizeof(char *));
	StringInfoData sql;
	int count = 0;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "SELECT to_json(spinlock_workload(");
	for (const Json *item = json_first(fields); item; item = item->next)
	{
		const WorkloadField *field = find_field(item->key);

		values[count++] = item->text;
		appendStringInfo(&sql, "%s%s => $%d::%s", count > 1 ? ", " : "", field->name, count,
						 field->sql_type);
	}
	appendStringInfoString(&sql, ")::text)");
	return require_json(session, sql.data, count, values)->text;
}

/* So that whatever the server will refuse is refused before we measure. */
void
try_lock(Session *session, const char *lock, const char *workload)
{
	require_json(session, "SELECT to_json(workers) FROM spinlock_run($1, 1, $2, '1ms')",
				 PARAMETERS(lock, workload));
}

Json *
read_environment(Session *session)
{
	return require_json(session, "SELECT json_object_agg(name, value) FROM spinlock_environment()",
						0, NULL);
}

Json *
read_warning_texts(Session *session)
{
	return require_json(
		session, "SELECT json_object_agg(warning, meaning) FROM spinlock_warnings()", 0, NULL);
}

/*
 * Fills in the default counts if there are none, and else makes sure of the
 * worker slots.  Returns true if too few slots cut the defaults short.
 */
bool
settle_worker_counts(Session *session, Counts *counts)
{
	StringInfoData given;
	const Json *rows;

	initStringInfo(&given);
	for (int i = 0; i < counts->length; i++)
		appendStringInfo(&given, "%s%d", i > 0 ? "," : "", counts->values[i]);
	rows = require_json(session, "SELECT json_agg(c) FROM spinlock_worker_counts($1) c",
						PARAMETERS(counts->length > 0 ? psprintf("{%s}", given.data) : NULL));

	counts->length = 0;
	for (const Json *row = json_first(rows); row && counts->length < MAX_COUNTS; row = row->next)
		counts->values[counts->length++] = (int) json_number(row, "workers");
	return json_has_string(json_get(json_first(rows), "warnings"), "few_slots");
}
