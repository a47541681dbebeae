/*
 * pgbench.c
 *	  Starting pgbench against a session's server.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "common/string.h"

#include "platform/clock.h"
#include "sides/pgbench.h"
#include "sides/programs.h"
#include "support/errors.h"
#include "support/resources.h"
#include "support/text_file.h"

/* pgbench runs until we end it. */
#define ENDLESS_SECONDS 1000000

/* Too few such transactions would end in any run for a rate to mean anything. */
#define LONGEST_SLEEP_SECONDS 5

void
check_pgbench_arguments(const char *program, const Words *arguments)
{
	Child check = {.quiet = true};
	StringInfo output = makeStringInfo();

	(void) list_add(&check.arguments, program);
	list_append(&check.arguments, arguments);

	/* pgbench parses each script as it meets the option, and exits at this one unconnected. */
	(void) list_add(&check.arguments, "--show-script=select-only");
	if (!run_child(&check, output))
	{
		output->len = pg_strip_crlf(output->data);
		fail("pgbench refuses its options or scripts:\n%s", output->data);
	}
}

const char *
text_of_script(const char *program, const char *file, const char *builtin)
{
	Child show = {.quiet = true};
	StringInfo output = makeStringInfo();

	if (file != NULL)
		return read_whole_file(file)->data;
	(void) list_add(&show.arguments, program);
	(void) list_add(&show.arguments, psprintf("--show-script=%s", builtin));
	(void) run_child(&show, output);

	/* The first line only names the script. */
	return output->data + strcspn(output->data, "\n");
}

void
check_room_for_clients(Session *session, int clients, int idle)
{
	const char *allowed = try_value(session, "SELECT current_setting('max_connections')");

	/* Through a pooler, the process that we were told of is not the one that serves us. */
	const char *pid = try_value(session, "SELECT pg_backend_pid()");
	bool direct = pid != NULL && strtol(pid, NULL, 10) == PQbackendPID(session->connection);

	if (direct && allowed != NULL && strtol(allowed, NULL, 10) <= clients + idle)
		fail("%d clients and our own connection need a max_connections of at least %d, not %s",
			 clients + idle, clients + idle + 1, allowed);
	require_open_files(clients + 2 * Min(clients, (int) sysconf(_SC_NPROCESSORS_ONLN)),
					   psprintf("%d clients", clients));
}

/* The table is where pgbench will look, not in our own search_path. */
const char *
pgbench_scale(Session *session)
{
	const char *preamble = session->preamble;
	const char *scale;

	session->preamble = PLAIN_PREAMBLE;
	scale = try_value(session, "SELECT NULLIF(pg_catalog.count(*), 0) FROM pgbench_branches");
	session->preamble = preamble;
	return scale;
}

/* Its clients idle while it is stopped, which must not end them. */
static const char *
timeouts_off(Session *session)
{
	const char *options = try_value(
		session,
		"SELECT string_agg(format(' -c %s=0', name), '') FROM pg_settings "
		"WHERE name IN ('idle_session_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout') "
		"AND setting <> '0'");

	return options ? options : "";
}

/* The user's own options come after --scale, and so win. */
void
begin_pgbench_command(Pgbench *pgbench, const char *program, const SideList *sides, int clients,
					  int jobs)
{
	Words *words = &pgbench->child.arguments;

	(void) list_add(words, program);
	(void) list_add(words, "--no-vacuum");
	(void) list_add(words, psprintf("--client=%d", clients));
	(void) list_add(words, psprintf("--jobs=%d", jobs));
	if (sides->scale != NULL)
		(void) list_add(words, psprintf("--scale=%s", sides->scale));
	list_append(words, &sides->pgbench_arguments);
	(void) list_add(words, psprintf("--time=%d", ENDLESS_SECONDS));
}

bool
start_pgbench(Pgbench *pgbench, const SideList *sides)
{
	static int started = 0;
	const char *options = psprintf("%s %s", timeouts_off(pgbench->session),
								   sides->server_options ? sides->server_options : "");
	const char *connection;

	pgbench->application =
		psprintf("spinbench_%d_%d", (int) getpid(), started++ % MAX_SERVER_SIDES);
	connection = connection_for_child(&pgbench->child, pgbench->session,
									  options + strspn(options, " "), pgbench->application);
	(void) list_add(&pgbench->child.arguments, connection);
	return start_child(&pgbench->child);
}

bool
is_overdue(Pgbench *pgbench, int64 since, bool none_should_idle)
{
	int64 waited_ns = clock_ns() - since;
	const char *what = "a transaction of pgbench's script does not end";
	PGresult *sleepers;
	bool sleeps;

	if (waited_ns < LONGEST_SLEEP_SECONDS * NANOS_PER_SEC)
		return false;
	sleepers = query(
		pgbench->session,
		"SELECT FROM pg_stat_activity WHERE application_name = $1 AND "
		"state_change < now() - $2 * interval '1 s' AND (wait_event = 'PgSleep' OR $3 AND state ~ '^idle')",
		PARAMETERS(pgbench->application, CppAsString2(LONGEST_SLEEP_SECONDS),
				   none_should_idle ? "t" : "f"));
	if (sleepers == NULL)
		return true;
	sleeps = PQntuples(sleepers) > 0;
	PQclear(sleepers);
	if (sleeps)
		tell(
			"error",
			"pgbench's script sleeps for more than %d s, so its rate says nothing of the server; shorten its \\sleep or pg_sleep(), or use --idle",
			LONGEST_SLEEP_SECONDS);
	if (sleeps || longest_silence_ns == 0 || waited_ns < longest_silence_ns)
		return sleeps || !pause_for(100 * NANOS_PER_MS, NULL);
	tell("error", "%s within %.0f s", what, (double) waited_ns / NANOS_PER_SEC);
	note_fault(pgbench->session, what, NULL);
	return true;
}
