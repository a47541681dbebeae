/*
 * servers.c
 *	  Connects to a command's servers, and notes what they are like.
 *
 * A side may be several instances.  An instance keeps its code layout and its
 * memory for as long as it runs, and more rounds cannot average those out.
 */
#include "postgres_fe.h"

#include "experiment/agenda.h"
#include "platform/clock.h"
#include "sides/pgbench.h"
#include "sides/server_facts.h"
#include "support/errors.h"
#include "support/resources.h"

static void
prepare_for_locks(Agenda *agenda, Session *session)
{
	bool first = agenda->tight_pin == NULL;
	Warnings warnings;

	if (first)
	{
		agenda->workers = agenda->options->workers;
		agenda->tight_pin = PQgetvalue(
			require_rows(session, "SELECT (spinlock_workload()).pin", NO_PARAMETERS), 0, 0);
	}
	warnings = settle_worker_counts(session, &agenda->workers);
	if (first)
		agenda->of_workers = warnings;
}

void
meet_one_server(Agenda *agenda)
{
	const Options *options = agenda->options;

	agenda->session = open_session(options->dbname, options->prompt);
	require_extension(agenda->session);
	agenda->result.environment = read_environment(agenda->session);
	(void) list_add(&agenda->result.environment,
					(Fact){"server_settings", changed_settings_text(agenda->session)});
	prepare_for_locks(agenda, agenda->session);
}

/* A tool's rows share their servers.  A user may name one server twice, and each use gets its own session. */
static Server *
server_at(const Agenda *agenda, const char *conninfo)
{
	for_each(server, &agenda->servers)
		if (agenda->options->plan.tool != NULL ? strcmp(server->conninfo, conninfo) == 0
											   : server->conninfo == conninfo)
			return server;
	return NULL;
}

Session *
session_of(const Agenda *agenda, const PlannedSide *side, int instance)
{
	return side->servers.count == 0 ? agenda->session
									: server_at(agenda, side->servers.items[instance])->session;
}

Session *
session_to_run_in(const Agenda *agenda, const PlannedSide *side, int instance)
{
	Session *session = session_of(agenda, side, instance);

	session->origin = side->origin;
	return !side->is_restored || restore_cluster(session, instance) ? session : NULL;
}

/* Returns its environment. */
static Facts
meet_instance(Agenda *agenda, const char *conninfo, bool for_locks)
{
	Server *server = server_at(agenda, conninfo);

	if (server == NULL)
	{
		server = list_add(&agenda->servers,
						  (Server){conninfo, open_session(conninfo, agenda->options->prompt)});
		server->environment = read_environment(server->session);
	}
	if (for_locks && !server->is_ready_for_locks)
	{
		require_extension(server->session);
		prepare_for_locks(agenda, server->session);
		read_clock_offset(server->session);
		server->is_ready_for_locks = true;
	}
	return server->environment;
}

/* "binaries" are each side's different hashes, of which "" is an unknown one. */
static Warnings
what_instances_leave_out(const PlannedSide *baseline, const Words binaries[2], bool assertions)
{
	int instances = baseline->servers.count;
	bool same = binaries[0].count == binaries[1].count;
	bool applies[WARNING_COUNT] = {
		[WARN_one_instance] = instances == 1,
		[WARN_assert_build] = assertions,
	};

	for_each(hash, &binaries[0])
		same &= **hash != '\0' && find_word(&binaries[1], *hash) >= 0;
	applies[WARN_same_binary] = same;
	applies[WARN_one_layout] = !same && !baseline->has_many_layouts &&
		Min(binaries[0].count, binaries[1].count) < Max(instances, 2);
	return warnings_that_apply(applies);
}

/* The report describes the first baseline and candidate that have servers of their own. */
static void
describe_servers(Agenda *agenda, const PlannedSide *sides)
{
	Facts environments[2] = {0};

	if (agenda->result.candidate_environment.count > 0)
		return;
	for (int side = 0; side < 2; side++)
		list_append(&environments[side],
					&server_at(agenda, sides[side].servers.items[0])->environment);
	note_settings((Session *[]){session_of(agenda, &sides[0], 0), session_of(agenda, &sides[1], 0)},
				  environments);
	agenda->result.environment = environments[0];
	agenda->result.candidate_environment = environments[1];
}

/* A script of the user's may need no tables, so their absence is for pgbench to report. */
static Warnings
compare_pgbench_tables(Agenda *agenda, const PlannedSide *sides)
{
	Words scales = {0};

	for (int side = 0; side < 2; side++)
	{
		Facts *environment =
			side == 0 ? &agenda->result.environment : &agenda->result.candidate_environment;

		for (int i = 0; i < sides[side].servers.count; i++)
		{
			const char *scale = pgbench_scale(session_of(agenda, &sides[side], i));

			intern_word(&scales, scale ? scale : "none");
			if (i == 0 && agenda->pgbench == NULL)
				(void) list_add(environment, (Fact){"pgbench_scale", scale});
		}
	}
	if (scales.count < 2)
		return 0;
	tell("warning", "the servers' pgbench tables have different scales: %s and %s", scales.items[0],
		 scales.items[1]);
	return WARNING_BIT(WARN_different_data);
}

Warnings
meet_servers(Agenda *agenda, const PlannedRow *planned)
{
	const Section *heading = &planned->sections.items[0];
	const PlannedSide *sides = planned->sides.items;
	Words binaries[MAX_SIDES] = {0};
	bool assertions = false;

	if (!has_own_servers(planned) && agenda->session == NULL)
		meet_one_server(agenda);
	for (int side = 0; side < planned->sides.count; side++)
	{
		for_each(conninfo, &sides[side].servers)
		{
			Facts environment = meet_instance(agenda, *conninfo, heading->type != SECTION_PGBENCH);

			assertions |= strcmp(find_fact(&environment, "assertions"), "on") == 0;
			intern_word(&binaries[side], find_fact(&environment, "server_hash"));
		}
	}
	if (has_own_servers(planned) && has_verdicts(heading) && !heading->control)
		describe_servers(agenda, sides);
	if (!compares_servers(heading) || heading->control)
		return 0;
	return what_instances_leave_out(sides, binaries, assertions) |
		(heading->type == SECTION_PGBENCH ? compare_pgbench_tables(agenda, sides) : 0);
}

void
connect_idle_clients(Agenda *agenda)
{
	int idle = agenda->options->idle;
	int64 began_at = clock_ns();
	LIST_OF(Session *) sessions = {0};

	if (agenda->session != NULL)
		(void) list_add(&sessions, agenda->session);
	for_each(server, &agenda->servers)
		(void) list_add(&sessions, server->session);
	for_each(session, &sessions)
		check_room_for_clients(*session, 0, idle);
	require_open_files(idle * sessions.count,
					   psprintf("%d idle connections", idle * sessions.count));
	if (sessions.count > 0 && is_absolute_path(PQhost(sessions.items[0]->connection)))
		require_memory(IDLE_BACKEND_MB * idle * sessions.count, available_memory_mb(),
					   "lower --idle");
	if (agenda->options->dry_run)
		return;
	tell(NULL, "opening %d idle connections", idle * sessions.count);
	for_each(session, &sessions)
		if (!hold_idle_connections(*session, idle))
			exit_with_error();
	agenda->uncounted_ns += clock_ns() - began_at;
}
