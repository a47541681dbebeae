/*
 * trace.c
 *	  The command "trace": has a row's workers or clients take turns on a server under the tracer.
 *
 * The tool that has started the server reads the tracer's findings.  We only print the server's settings.
 */
#include "postgres_fe.h"

#include "experiment/agenda.h"
#include "plan/pgbench_words.h"
#include "sides/pgbench.h"
#include "sides/programs.h"
#include "sides/server_facts.h"
#include "support/errors.h"
#include "support/resources.h"

/* A transaction of pgbench has as many instructions as several steps of a path. */
#define MOST_PGBENCH_LAPS 16

#define LONGEST_TRACED_TRANSACTION_NS (120 * NANOS_PER_SEC)

static void
trace_clients(const Options *options, Session *session, const PlannedRow *planned)
{
	const char *program = find_program(options->program, "pgbench");
	PgbenchWords words = read_pgbench_words(&planned->pgbench);
	SideList sides = {1, .pgbench_arguments = words.others, .scale = pgbench_scale(session),
					  .server_options = planned->server_options};
	WeightedScripts scripts = {0};

	for_each(script, &words.scripts)
		(void) list_add(&scripts,
						(WeightedScript){text_of_script(program, script->file, script->builtin),
										 script->weight});
	longest_silence_ns = LONGEST_TRACED_TRANSACTION_NS;
	trace_pgbench(program, session, &sides, &scripts, options->traced_workers,
				  Min(options->laps, MOST_PGBENCH_LAPS));
}

/* The same workers run each of the row's sides, one after the other. */
void
trace_row(const Options *options)
{
	const PlannedRow *planned = &options->plan.rows.items[0];
	Settings fields = with_assignments(&(Settings){0}, planned->default_fields);
	Session *session = open_session(options->dbname, PROMPT_NEVER);
	SideList sides = {.workloads = {nth_workload(&fields, 0, "none")}};

	puts(changed_settings_text(session));
	require_open_files(options->idle, psprintf("%d idle connections", options->idle));
	if (!hold_idle_connections(session, options->idle))
		exit_with_error();
	for_each(side, &planned->sides)
		sides.names[sides.count++] = side->runs;
	session->origin = planned->sides.items[0].origin;
	if (sides.names[0] == NULL)
		trace_clients(options, session, planned);
	else
		trace_sides(session, &sides, options->traced_workers, options->laps);
}
