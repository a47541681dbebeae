/*
 * pgbench_trace.c
 *	  Has the clients of a real pgbench take turns, against a server under the tracer.
 *
 * Each script gets a few lines in front, with which its client tells us through a pipe that it is
 * ready, and waits on another for its turn.  The backends see only the user's own statements.
 */
#include "postgres_fe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/clock.h"
#include "sides/pgbench.h"
#include "sides/programs.h"
#include "support/errors.h"

#define PROLOGUE \
	"\\shell cd \"$SPINBENCH_TURNS\" && { echo > ready ; read turn ; } < :client_id\n" \
	"\\if :spinbench_is_new\nSELECT %s.spinlock_trace_mark('client');\n\\set spinbench_is_new 0\n\\endif\n"

/* A prepared statement settles on its plan after five runs. */
#define WARM_UP_LAPS 8
#define FEWEST_LAPS 2

/* A slow script gets fewer laps, so that its warm-up and its counted laps each take about this long. */
#define WANTED_NS (30 * NANOS_PER_SEC)

typedef struct Turns
{
	Pgbench pgbench;
	int clients;
	int ready; /* these are pipes */
	int *may_go;
} Turns;

static int
open_pipe(const char *name)
{
	const char *path = psprintf("%s/%s", make_scratch_folder(), name);
	int pipe;

	(void) unlink(path);
	if (mkfifo(path, 0600) != 0 || (pipe = open(path, O_RDWR | O_CLOEXEC)) < 0)
		fail("could not make \"%s\": %m", path);
	return pipe;
}

/* A \sleep would only cost us time. */
static const char *
script_option(const Session *session, const WeightedScript *script, int number)
{
	const char *path = psprintf("%s/script%d", make_scratch_folder(), number);
	StringInfo text = makeStringInfo();

	appendStringInfo(text, PROLOGUE, session->schema);
	for (const char *line = script->text; *line != '\0'; line += *line == '\n')
	{
		int length = (int) strcspn(line, "\n");

		if (pg_strncasecmp(line + strspn(line, " \t"), "\\sleep", 6) != 0)
			appendStringInfo(text, "%.*s\n", length, line);
		line += length;
	}
	write_scratch_file(path, text->data);
	return psprintf("--file=%s@%s", path, script->weight);
}

static void
await_client(Turns *turns)
{
	int64 since = clock_ns();
	StringInfo output = makeStringInfo();
	char byte;

	while (poll(&(struct pollfd){turns->ready, POLLIN}, 1, 200) <= 0 ||
		   read(turns->ready, &byte, 1) != 1)
	{
		if (child_has_ended(&turns->pgbench.child))
		{
			(void) finish_child(&turns->pgbench.child, output);
			fail("pgbench failed:\n%s", output->data);
		}
		if (is_overdue(&turns->pgbench, since, false))
			exit_with_error();
	}
}

static void
mark(Turns *turns, const char *what)
{
	PQclear(
		require_rows(turns->pgbench.session, "SELECT spinlock_trace_mark($1)", PARAMETERS(what)));
}

/* Returns the time that it took. */
static int64
run_lap(Turns *turns, const char *purpose)
{
	int64 began_at = clock_ns();

	for (int client = 0; client < turns->clients; client++)
	{
		mark(turns, purpose);
		if (write(turns->may_go[client], "\n", 1) != 1)
			fail("could not give a client its turn: %m");
		await_client(turns);
	}
	return clock_ns() - began_at;
}

static void
start_clients(Turns *turns, const char *program, const SideList *sides,
			  const WeightedScripts *scripts)
{
	Child *child = &turns->pgbench.child;

	for (int client = 0; client < turns->clients; client++)
		turns->may_go[client] = open_pipe(psprintf("%d", client));
	begin_pgbench_command(&turns->pgbench, program, sides, turns->clients, turns->clients);

	/* A client that waits for its turn blocks its thread, so each needs one, whatever -j says. */
	(void) list_add(&child->arguments, psprintf("--jobs=%d", turns->clients));
	(void) list_add(&child->arguments, "--define=spinbench_is_new=1");
	(void) list_add(&child->environment, "PGBENCH_RANDOM_SEED=1");
	for (int i = 0; i < scripts->count; i++)
		(void) list_add(&child->arguments,
						script_option(turns->pgbench.session, &scripts->items[i], i));
	(void) list_add(&child->environment, psprintf("SPINBENCH_TURNS=%s", make_scratch_folder()));
	child->quiet = true;
	if (!start_pgbench(&turns->pgbench, sides))
		exit_with_error();
	for (int client = 0; client < turns->clients; client++)
		await_client(turns);
}

void
trace_pgbench(const char *program, Session *session, const SideList *sides,
			  const WeightedScripts *scripts, int clients, int laps)
{
	Turns turns = {
		{.session = session}, clients, open_pipe("ready"), pg_malloc(clients * sizeof(int))};
	int64 warm_up_ns = 0;
	int64 lap_ns = 0;

	start_clients(&turns, program, sides, scripts);
	mark(&turns, "begin");
	(void) run_lap(&turns, "warm_up");
	for (int lap = 1;
		 lap < FEWEST_LAPS || (lap < Min(WARM_UP_LAPS, laps) && warm_up_ns < WANTED_NS); lap++)
		warm_up_ns += lap_ns = run_lap(&turns, "warm_up");
	while (laps > FEWEST_LAPS && laps * lap_ns > WANTED_NS)
		laps /= 2;
	for (int lap = 0; lap < laps; lap++)
		(void) run_lap(&turns, lap < laps / 2 ? "first_half" : "second_half");
	mark(&turns, "end");

	kill_child(&turns.pgbench.child);
	close(turns.ready);
	for (int client = 0; client < clients; client++)
		close(turns.may_go[client]);
}
