/*
 * session_open.c
 *	  Opens connections: a session and idle ones, also to a cluster that a tool has just restored.
 */
#include "postgres_fe.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/string.h"

#include "sides/session.h"
#include "support/errors.h"
#include "support/signals.h"

#define BEGIN "BEGIN; SET LOCAL client_min_messages = warning; SET LOCAL extra_float_digits = 1; "

/* So that the server stops if we are killed.  Not every platform has it. */
#define WATCH_CLIENT "SET LOCAL client_connection_check_interval = 500; "

static PGconn *
connect_to(const char *dbname, PasswordPrompt prompt)
{
	for (bool ask = prompt == PROMPT_ALWAYS;; ask = true)
	{
		const char *keywords[] = {"password", "dbname", "client_encoding",
								  "fallback_application_name", NULL};
		const char *values[] = {ask ? simple_prompt("Password: ", false) : NULL, dbname, "UTF8",
								"spinbench", NULL};
		PGconn *connection = PQconnectdbParams(keywords, values, true);
		char *problem;

		if (PQstatus(connection) == CONNECTION_OK)
			return connection;
		problem = pg_strdup(PQerrorMessage(connection));
		pg_strip_crlf(problem);
		if (ask || prompt == PROMPT_NEVER || !PQconnectionNeedsPassword(connection))
			fail("%s", problem);
		PQfinish(connection);
	}
}

/* An idle connection's last words arrive as a notice, and we reconnect anyway. */
static void
relay_notice(void *unused, const PGresult *notice)
{
	const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);

	if (severity == NULL || !lists_word("FATAL NOTICE", severity))
		fputs(PQresultErrorMessage(notice), stderr);
}

Session *
open_session(const char *dbname, PasswordPrompt prompt)
{
	Session *session = pg_malloc0(sizeof(Session));
	bool can_watch;

	session->connection = connect_to(dbname, prompt);
	PQsetNoticeReceiver(session->connection, relay_notice, NULL);
	session->preamble = BEGIN "SET LOCAL search_path = ''; " IDENTIFY_SERVER;
	can_watch =
		try_value(session, "SELECT set_config('client_connection_check_interval', '500', true)");

	/* As text, a regnamespace is quoted where that is needed. */
	session->schema = try_value(
		session,
		"SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'test_spinlock_contention'");
	session->preamble =
		psprintf(BEGIN "%sSET LOCAL search_path = %s; " IDENTIFY_SERVER,
				 can_watch ? WATCH_CLIENT : "", session->schema ? session->schema : "''");
	return session;
}

/* Like the session's own connection, but for one parameter.  Reports a failure. */
static PGconn *
connect_like(const Session *session, const char *keyword, const char *value)
{
	PQconninfoOption *options = PQconninfo(session->connection);
	Words keywords = {0};
	Words values = {0};
	PGconn *connection;

	for (const PQconninfoOption *option = options; option && option->keyword; option++)
	{
		(void) list_add(&keywords, option->keyword);
		(void) list_add(&values, strcmp(option->keyword, keyword) == 0 ? value : option->val);
	}
	(void) list_add(&keywords, NULL);
	(void) list_add(&values, NULL);
	connection = PQconnectdbParams(keywords.items, values.items, false);
	PQconninfoFree(options);
	pg_free(keywords.items);
	pg_free(values.items);
	if (PQstatus(connection) == CONNECTION_OK)
		return connection;
	tell("error", "%.*s", (int) strcspn(PQerrorMessage(connection), "\n"),
		 PQerrorMessage(connection));
	return NULL;
}

bool
hold_idle_connections(Session *session, int count)
{
	const char *options = psprintf("%s -c idle_session_timeout=0", PQoptions(session->connection));

	for_each(connection, &session->idle)
		PQfinish(*connection);
	for (session->idle.count = 0; session->idle.count < count;)
		if (*list_add(&session->idle, connect_like(session, "options", options)) == NULL)
			return false;
	return true;
}

/*
 * Every round of a user's file starts from the state that its set-up has left.  The tool that owns
 * such a cluster listens on a socket beside the server's.  Given the number of an instance, it puts
 * the files back, starts that instance's server, and answers with an empty line or with an error.
 */
bool
restore_cluster(Session *session, int instance)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	int tool = socket(AF_UNIX, SOCK_STREAM, 0);
	FILE *answers = fdopen(tool, "r");
	char problem[1024] = "the tool does not answer";

	/* Closing first spares us the server's last words.  The next query connects again. */
	(void) shutdown(PQsocket(session->connection), SHUT_RDWR);
	session->started_at = NULL;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/restore", PQhost(session->connection));
	if (connect(tool, (struct sockaddr *) &address, sizeof(address)) == 0 &&
		dprintf(tool, "%d\n", instance) > 0 && fgets(problem, sizeof(problem), answers) != NULL)
		(void) pg_strip_crlf(problem);
	fclose(answers);
	if (*problem == '\0' || interrupted)
		return !interrupted && hold_idle_connections(session, session->idle.count);
	tell("error", "could not restore a cluster: %s", problem);
	note_fault(session, problem, NULL);
	return false;
}
