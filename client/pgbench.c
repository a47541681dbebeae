/*
 * pgbench.c
 *	  One pgbench run, with its clients' wait events sampled.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "child.h"
#include "errors.h"
#include "pace.h"
#include "pgbench.h"

typedef struct Sampler
{
	Session *session;
	const char *application;
	Json *waits;
} Sampler;

static const char *program = "pgbench";

/* The one installed beside us, if any; else PATH decides. */
void
find_pgbench(const char *argv0)
{
	char path[MAXPGPATH];

	if (find_my_exec(argv0, path) != 0)
		return;
	get_parent_directory(path);
	strlcat(path, "/pgbench", sizeof(path));
	if (access(path, X_OK) == 0)
		program = pg_strdup(path);
}

/* Whether the word sets the server, the user, the clients, the length or the rate. */
static bool
is_ours_to_set(const char *word)
{
	static const char *const ours[] = {"--cl", "--ti", "--tr", "--init", "--ho",
									   "--po", "--us", "--db", "--rat"};

	for (size_t i = 0; i < lengthof(ours); i++)
		if (strncmp(word, ours[i], strlen(ours[i])) == 0)
			return true;
	if (*word++ != '-')
		return false;

	/* Options without a value can be bundled in front, as in -Sc4. */
	word += strspn(word, "ClnNrSv");
	return *word != '\0' && strchr("cTtihpUR", *word) != NULL;
}

void
check_pgbench(const Json *arguments)
{
	for (const Json *word = json_first(arguments); word; word = word->next)
		if (is_ours_to_set(word->text))
			fail_usage(
				"%s cannot be passed to pgbench: spinbench sets the connection, --clients and --duration, and judges the unthrottled rate",
				word->text);
	if (!program_runs(program))
		fail("could not run pgbench; install it, or put it on PATH");
}

/* The session's own, but under the name by which we find pgbench's clients. */
static const char *
connection_string(Session *session, const char *application)
{
	StringInfo text = makeStringInfo();

	for (const PQconninfoOption *option = PQconninfo(session); option && option->keyword; option++)
	{
		if (option->val == NULL || *option->val == '\0')
			continue;

		/* Others can read a command line. */
		if (strcmp(option->keyword, "password") == 0)
		{
			setenv("PGPASSWORD", option->val, true);
			continue;
		}
		appendStringInfo(text, "%s='", option->keyword);
		for (const char *c = option->val; *c != '\0'; c++)
			appendStringInfo(text, "%s%c", *c == '\'' || *c == '\\' ? "\\" : "", *c);
		appendStringInfoString(text, "' ");
	}
	appendStringInfo(text, "application_name=%s", application);
	return text->data;
}

static bool
sample_waits(void *state)
{
	Sampler *sampler = state;
	const Json *seen = query_json(
		sampler->session,
		"SELECT json_object_agg(event, clients) FROM (SELECT coalesce(wait_event_type || ':' || wait_event, 'CPU'), count(*) "
		"FROM pg_stat_activity WHERE application_name = $1 GROUP BY 1) now(event, clients)",
		PARAMETERS(sampler->application));

	for (const Json *event = json_first(seen); event; event = event->next)
	{
		Json *sum = json_get(sampler->waits, event->key);

		if (sum == NULL)
			sum = json_add(sampler->waits, event->key, json_new_number(0));
		sum->text = psprintf("%.0f", strtod(sum->text, NULL) + strtod(event->text, NULL));
	}
	return seen != NULL;
}

double
run_pgbench(Session *session, const Json *arguments, int clients, int seconds, Json *waits)
{
	const char **words = pg_malloc0((json_count(arguments) + 8) * sizeof(char *));
	Sampler sampler = {session, psprintf("spinbench_%d", (int) getpid()), waits};
	Child child = {.arguments = words, .meanwhile = sample_waits, .state = &sampler};
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	StringInfoData output;
	const char *rate;
	int count = 0;

	words[count++] = program;
	words[count++] = "--no-vacuum";
	words[count++] = psprintf("--client=%d", clients);
	words[count++] = psprintf("--jobs=%ld", Max(Min(clients, cpus), 1));
	words[count++] = psprintf("--time=%d", seconds);
	for (const Json *word = json_first(arguments); word; word = word->next)
		words[count++] = word->text;
	words[count] = connection_string(session, sampler.application);

	initStringInfo(&output);
	if (!run_child(&child, &output))
		return 0;

	rate = strstr(output.data, "\ntps = ");
	if (rate != NULL && strtod(rate + strlen("\ntps = "), NULL) > 0)
		return strtod(rate + strlen("\ntps = "), NULL);
	tell("error", "pgbench finished no transaction");
	return 0;
}
