/*
 * blame.c
 *	  Decides whether it was the patch that ended a run, and gathers the evidence.
 *
 * A patch that breaks the server must never be reported as faster.  But a failure
 * of the base, a full disk or a Ctrl-C says nothing about the patch.  So it is called
 * broken only if a patched side crashed, hung, or raised an error of the server's own.
 */
#include "postgres_fe.h"

#include "common/string.h"

#include "experiment/agenda.h"
#include "support/signals.h"

#define MOST_LOG_LINES 8

/* The postmaster logs a crash a moment after our connection is lost. */
#define LOG_DELAY_NS (300 * NANOS_PER_MS)

static bool
tells_of_crash(const char *line)
{
	return strstr(line, "terminated by signal") || strstr(line, "PANIC:") || strstr(line, "TRAP:");
}

/* SIGKILL comes from the kernel's lack of memory, or from a person. */
static bool
tells_of_the_machine(const Words *log)
{
	return log->count > 0 &&
		(strstr(log->items[0], "by signal 9") || strstr(log->items[0], "No space left"));
}

/* The lines from the first crash on, or else the last ones.  A tool's cluster logs beside its socket. */
static Words
read_log(const Session *session, const char *log_name, bool *crashed)
{
	FILE *file = fopen(psprintf("%s/%s", PQhost(session->connection), log_name), "r");
	Words lines = {0};
	char line[1024];
	int first = 0;

	*crashed = false;
	while (file != NULL && (!*crashed || lines.count < first + MOST_LOG_LINES) &&
		   fgets(line, sizeof(line), file) != NULL)
	{
		const char *after_prefix = strstr(line, "] ");

		pg_strip_crlf(line);
		if (!*crashed)
			first = tells_of_crash(line) ? lines.count : Max(lines.count + 1 - MOST_LOG_LINES, 0);
		*crashed |= tells_of_crash(line);

		/* The lines of the server's start tell nothing, and name its folder. */
		if (!*crashed && strstr(line, "ready to accept connections") != NULL)
			first = lines.count = 0;
		else
			(void) list_add(&lines, valid_utf8(after_prefix != NULL ? after_prefix + 2 : line));
	}
	if (file != NULL)
		fclose(file);
	return lines.count > first ? (Words){lines.count - first, lines.items + first} : (Words){0};
}

/* In one server, the error's context or the postmaster's log says which lock was running. */
static int
side_that_ran(const Task *task, const Fault *fault, const Words *log)
{
	for (int side = 0; task != NULL && side < task->sides->count; side++)
	{
		const char *name = task->sides->names[side];

		if (name != NULL && strstr(fault->context, psprintf("running %s", name)) != NULL)
			return side;
		for_each(line, log)
			if (name != NULL && strstr(*line, psprintf("was running: %s", name)) != NULL)
				return side;
	}
	return 0;
}

static int
side_of_session(const Agenda *agenda, const Session *session)
{
	for (int side = 0; side < agenda->server_sides; side++)
		for (int i = 0; i < agenda->instance_count; i++)
			if (agenda->instances[side][i] == session)
				return side;
	return 0;
}

static const char *
name_of_row(const Agenda *agenda)
{
	const Task *task = agenda->running;
	const Section *section = task != NULL ? section_of(agenda, task) : NULL;

	if (section == NULL)
		return "none yet: the servers were being set up";
	return psprintf("%s at %d %s%s", section->name != NULL ? section->name : section->title,
					task->workers, section->type == SECTION_PGBENCH ? "client" : "worker",
					task->workers > 1 ? "s" : "");
}

void
blame_patch_if_broken(Agenda *agenda)
{
	const Plan *plan = &agenda->options->plan;
	const Fault *fault = &first_fault;
	Facts *broken = &agenda->result.broken;
	bool crashed;
	Words log;
	int side;

	if (plan->log_name == NULL || fault->session == NULL || !pause_for(LOG_DELAY_NS, NULL))
		return;
	log = read_log(fault->session, plan->log_name, &crashed);
	side = fault->session == agenda->server ? side_that_ran(agenda->running, fault, &log)
											: side_of_session(agenda, fault->session);
	if (side == 0 || tells_of_the_machine(&log) ||
		(agenda->running != NULL && section_of(agenda, agenda->running)->control))
		return;

	(void) list_add(
		broken,
		(Fact){"side", plan->versions.count > 1 ? plan->versions.items[side - 1] : "the patch"});
	(void) list_add(broken, (Fact){"row", name_of_row(agenda)});
	(void) list_add(broken, (Fact){"what", crashed ? "the server crashed" : fault->what});
	agenda->result.server_log = log;

	/* Rates from a server that goes wrong mean nothing, so none is kept. */
	agenda->result.sections.count = 0;
}
