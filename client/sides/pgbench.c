/*
 * pgbench.c
 *	  Starting pgbench against a session's server.
 */
#include "postgres_fe.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/string.h"

#include "sides/pgbench.h"
#include "support/errors.h"

/* pgbench runs until we end it. */
#define ENDLESS_SECONDS 1000000

/* Beyond one for each client and a few for each thread. */
#define SPARE_DESCRIPTORS 16

/* The one installed beside us, if any; else PATH decides. */
const char *
find_pgbench(const char *our_program)
{
	char path[MAXPGPATH];

	if (find_my_exec(our_program, path) == 0)
	{
		get_parent_directory(path);
		strlcat(path, "/pgbench", sizeof(path));
		if (access(path, X_OK) == 0)
			return pg_strdup(path);
	}
	if (!program_runs("pgbench"))
		fail("could not run pgbench; install it, or put it on PATH");
	return "pgbench";
}

void
check_pgbench_arguments(const char *program, const Words *arguments)
{
	Child check = {.quiet = true};
	StringInfo output = makeStringInfo();

	(void) list_add(&check.arguments, program);
	for_each(word, arguments)
		if (strcmp(*word, "-l") == 0 || strncmp(*word, "--log", 5) == 0)
			tell("warning", "%s has no effect: spinbench reads pgbench's logs and removes them",
				 *word);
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
builtin_script(const char *program, const char *name)
{
	Child show = {.quiet = true};
	StringInfo output = makeStringInfo();

	(void) list_add(&show.arguments, program);
	(void) list_add(&show.arguments, psprintf("--show-script=%s", name));
	(void) run_child(&show, output);

	/* The first line only names the script. */
	return output->data + strcspn(output->data, "\n");
}

static int
jobs_for(int clients)
{
	return (int) clamp(sysconf(_SC_NPROCESSORS_ONLN), 1, clients);
}

/* Raises our limit on open files if need be, which pgbench then inherits. */
void
check_room_for_clients(Session *session, int clients)
{
	const char *allowed = try_value(session, "SELECT current_setting('max_connections')");
	rlim_t needed = (rlim_t) clients + (rlim_t) 2 * jobs_for(clients) + SPARE_DESCRIPTORS;
	struct rlimit limit;

	/* Through a pooler, the process that we were told of is not the one that serves us. */
	const char *pid = try_value(session, "SELECT pg_backend_pid()");
	bool direct = pid != NULL && strtol(pid, NULL, 10) == PQbackendPID(session->connection);

	if (direct && allowed != NULL && strtol(allowed, NULL, 10) <= clients)
		fail("%d clients and our own connection need a max_connections of at least %d, not %s",
			 clients, clients + 1, allowed);
	if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed)
		return;
	limit.rlim_cur = needed;
	if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
		fail("%d clients need %llu open files, but the hard limit (ulimit -Hn) is %llu", clients,
			 (unsigned long long) needed, (unsigned long long) limit.rlim_max);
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

static void
add_parameter(StringInfo text, const char *keyword, const char *value)
{
	appendStringInfo(text, "%s='", keyword);
	for (; *value != '\0'; value++)
		appendStringInfo(text, "%s%c", strchr("'\\", *value) ? "\\" : "", *value);
	appendStringInfoString(text, "' ");
}

/* Only a service file can pass a secret other than the password.  Returns false on failure. */
static bool
pass_secrets(Pgbench *pgbench, const char *secrets, StringInfo connection)
{
	const char *path = psprintf("%s-service", pgbench->log_prefix);
	FILE *file;

	if (*secrets == '\0')
		return true;
	file = fopen(path, "w");
	if (file == NULL || fprintf(file, "[spinbench]\n%s", secrets) < 0 || fclose(file) != 0)
	{
		tell("error", "could not write \"%s\": %m", path);
		return false;
	}
	(void) list_add(&pgbench->child.environment, psprintf("PGSERVICEFILE=%s", path));
	add_parameter(connection, "service", "spinbench");
	return true;
}

/* Returns the session's own connection string, less its secrets: others can read a command line. */
static const char *
connection_string(Pgbench *pgbench, const SideList *sides)
{
	PQconninfoOption *options = PQconninfo(pgbench->session->connection);
	const char *server_options = "";
	const char *secrets = "";
	StringInfo text = makeStringInfo();

	for (const PQconninfoOption *option = options; option && option->keyword; option++)
	{
		if (option->val == NULL || *option->val == '\0' || strcmp(option->keyword, "service") == 0)
			continue;
		if (strcmp(option->keyword, "password") == 0)
			(void) list_add(&pgbench->child.environment, psprintf("PGPASSWORD=%s", option->val));
		else if (*option->dispchar == '*' || strncmp(option->keyword, "scram_", 6) == 0)
			secrets = psprintf("%s%s=%s\n", secrets, option->keyword, option->val);
		else if (strcmp(option->keyword, "options") == 0)
			server_options = pg_strdup(option->val);
		else
			add_parameter(text, option->keyword, option->val);
	}
	PQconninfoFree(options);

	server_options = psprintf("%s%s%s%s", server_options, timeouts_off(pgbench->session),
							  sides->server_options ? " " : "",
							  sides->server_options ? sides->server_options : "");
	if (*server_options != '\0')
		add_parameter(text, "options", server_options);
	add_parameter(text, "application_name", pgbench->application);
	return pass_secrets(pgbench, secrets, text) ? text->data : NULL;
}

/* The caller has set pgbench->session. */
bool
start_pgbench(Pgbench *pgbench, const char *program, const SideList *sides, int side, int clients)
{
	Words *words = &pgbench->child.arguments;
	const char *connection;

	pgbench->application = psprintf("spinbench_%d_%d", (int) getpid(), side);
	pgbench->log_prefix = psprintf("%s/%d", make_scratch_folder(), side);
	pgbench->log_clock_lead_ns = wall_clock_lead_ns();
	(void) list_add(words, program);
	(void) list_add(words, "--no-vacuum");
	(void) list_add(words, psprintf("--client=%d", clients));
	(void) list_add(words, psprintf("--jobs=%d", jobs_for(clients)));
	for_each(word, &sides->pgbench_arguments)
		(void) list_add(words, *word);
	(void) list_add(words, psprintf("--time=%d", ENDLESS_SECONDS));
	(void) list_add(words, "--log");
	(void) list_add(words, "--sampling-rate=1");
	(void) list_add(words, psprintf("--log-prefix=%s", pgbench->log_prefix));
	connection = *list_add(words, connection_string(pgbench, sides));
	return connection != NULL && start_child(&pgbench->child);
}
