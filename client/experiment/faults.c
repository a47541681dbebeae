/*
 * faults.c
 *	  Finds the side on which a patch's run has failed, for catalogue/blame.c to judge.
 */
#include "postgres_fe.h"

#include "catalogue/blame.h"
#include "experiment/agenda.h"

/* The postmaster logs a crash a moment after our connection is lost. */
#define LOG_DELAY_NS (300 * NANOS_PER_MS)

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

	if (agenda->trying_out != NULL)
		return psprintf("%s, as it was tried out", agenda->trying_out);
	if (section == NULL)
		return WHILE_SETTING_UP;
	return psprintf("%s at %d %s%s", section->name != NULL ? section->name : section->title,
					task->workers, section->type == SECTION_PGBENCH ? "client" : "worker",
					task->workers > 1 ? "s" : "");
}

/* A control runs only the base's code, whichever side it is on. */
void
blame_patch_if_broken(Agenda *agenda)
{
	const Fault *fault = &first_fault;
	const Task *task = agenda->running;
	ServerLog log;

	if (agenda->options->command != COMMAND_PATCH || fault->session == NULL ||
		(task != NULL && section_of(agenda, task)->control) || !pause_for(LOG_DELAY_NS, NULL))
		return;
	log = read_server_log(psprintf("%s/" SERVER_LOG_NAME, PQhost(fault->session->connection)));
	blame_side(&agenda->result, &agenda->options->tool,
			   fault->session == agenda->server ? side_that_ran(task, fault, &log.lines)
												: side_of_session(agenda, fault->session),
			   name_of_row(agenda), fault->what, &log);
}
