/*
 * pgbench_round.c
 *	  One round of pgbench against two servers.
 *
 * Both sides' clients connect and warm up first, and stay connected.  SIGSTOP
 * and SIGCONT then give the two pgbench their turns.  Queries that are under way
 * when one is stopped finish while the other settles, so a slice must be long
 * beside the latency.  The trial gives each side one unbroken run, and latencies
 * and wait events are taken from that alone.
 */
#include "postgres_fe.h"

#include <signal.h>

#include "platform/clock.h"
#include "sides/pgbench.h"
#include "support/errors.h"

#define LOOK_EVERY_NS (20 * NANOS_PER_MS)

/* New backends are slow until they have filled their caches and page tables. */
#define WARM_UP_NS(clients) (500 * NANOS_PER_MS + 2 * NANOS_PER_MS * (clients))
#define WANTED_ROUND_NS (4 * NANOS_PER_SEC)

#define SHORTEST_WANTED_SLICE_NS (15 * NANOS_PER_MS)
#define SLICE_TO_LATENCY_RATIO 20

/*
 * A server that is written to goes on flushing, checkpointing and vacuuming
 * while its clients are stopped.  In short slices the other side would pay.
 */
#define WRITING_SLICE_NS (2 * NANOS_PER_SEC)
#define LEAST_WRITING_SHARE 0.01

/* Returns -1 on failure. */
static int64
number_from(Session *session, const char *sql, int count, const char *const *parameters)
{
	PGresult *result = query(session, sql, count, parameters);
	int64 number = result != NULL ? strtoll(PQgetvalue(result, 0, 0), NULL, 10) : -1;

	PQclear(result);
	return number;
}

static int64
transaction_ids_used(Session *session)
{
	return number_from(session, "SELECT pg_snapshot_xmax(pg_current_snapshot())", NO_PARAMETERS);
}

static bool
is_running(Pgbench *pgbench)
{
	if (!child_has_ended(&pgbench->child))
		return true;
	if (finish_child(&pgbench->child, NULL))
		tell("error", "pgbench ended before its time");
	return false;
}

/* A pooler hides the clients, but pgbench logs nothing until all have connected. */
static bool
await_clients(Pgbench *pgbench, int clients)
{
	while (is_running(pgbench) && pause_for(LOOK_EVERY_NS, NULL))
	{
		int64 bytes = logged_bytes(pgbench);
		int64 seen = number_from(
			pgbench->session, "SELECT count(*) FROM pg_stat_activity WHERE application_name = $1",
			PARAMETERS(pgbench->application));

		if (seen < 0 || bytes > 0 || (bytes == 0 && seen >= clients))
			return seen >= 0;
	}
	return false;
}

static bool
sample_wait_events(Pgbench *pgbench, Shares *wait_events)
{
	PGresult *seen = query(pgbench->session,
						   "SELECT coalesce(wait_event_type || ':' || wait_event, 'CPU'), count(*) "
						   "FROM pg_stat_activity WHERE application_name = $1 GROUP BY 1",
						   PARAMETERS(pgbench->application));

	for (int i = 0; i < PQntuples(seen); i++)
		add_share(wait_events, PQgetvalue(seen, i, 0), strtod(PQgetvalue(seen, i, 1), NULL));
	PQclear(seen);
	return seen != NULL;
}

/* Samples wait events meanwhile, unless "wait_events" is NULL. */
static bool
run_slice(Pgbench *pgbench, const Slice *slice, Shares *wait_events)
{
	const Experiment *experiment = pgbench->session->experiment;
	Stretch stretch = {.resumed_at = clock_ns()};
	int64 ends_at = stretch.resumed_at + slice->settle_ns + slice->measure_ns;
	bool going;

	kill(pgbench->child.pid, SIGCONT);
	going = pause_for(slice->settle_ns, experiment);
	while (going && wait_events != NULL && ends_at - clock_ns() > 2 * LOOK_EVERY_NS)
		going = pause_for(LOOK_EVERY_NS, NULL) && sample_wait_events(pgbench, wait_events);
	going = going && pause_for(ends_at - clock_ns(), experiment);

	/* On a busy machine we wake late, and the slice has lasted until now. */
	stretch.from = stretch.resumed_at + slice->settle_ns;
	stretch.to = clock_ns();
	kill(pgbench->child.pid, SIGSTOP);
	if (!slice->warm_up)
		(void) list_add(&pgbench->stretches, stretch);
	return going && is_running(pgbench);
}

/* SIGALRM tells pgbench that its time is up, and it then closes its logs. */
static bool
end_pgbench(Pgbench *pgbench)
{
	kill(pgbench->child.pid, SIGCONT);
	kill(pgbench->child.pid, SIGALRM);
	while (!child_has_ended(&pgbench->child))
		if (!pause_for(NANOS_PER_MS, NULL))
			return false;
	pgbench->summary = makeStringInfo();
	return finish_child(&pgbench->child, pgbench->summary);
}

static Needs
pgbench_needs(const Tally *tally, int clients, int64 ids_used)
{
	int64 transactions = tally->operations + tally->failures;
	int64 latency_ns = clients * tally->elapsed_ns / transactions;
	bool writes = (double) ids_used > LEAST_WRITING_SHARE * (double) transactions;

	return (Needs){
		.wanted_slice_ns = Max(SLICE_TO_LATENCY_RATIO * latency_ns,
							   writes ? WRITING_SLICE_NS : SHORTEST_WANTED_SLICE_NS),
		.wanted_round_ns = WANTED_ROUND_NS,
	};
}

static bool
take_turns(Pgbench both[2], const RoundPlan *plan, Shares wait_events[2])
{
	const Experiment *experiment = both[0].session->experiment;

	for (int side = 0; side < 2; side++)
		kill(both[side].child.pid, SIGCONT);
	if (!pause_for(WARM_UP_NS(plan->row->workers), experiment) || !is_running(&both[0]) ||
		!is_running(&both[1]))
		return false;
	for (int side = 0; side < 2; side++)
		kill(both[side].child.pid, SIGSTOP);
	for (const Slice *slice = plan->slices; slice < plan->slices + plan->slice_count; slice++)
		if (!run_slice(&both[slice->side], slice, plan->trial ? &wait_events[slice->side] : NULL))
			return false;
	return end_pgbench(&both[0]) && end_pgbench(&both[1]);
}

bool
run_pgbench_round(const char *program, Session *sessions[2], const Contest *contest,
				  const RoundPlan *plan, Shares wait_events[2], Measurement *by_side)
{
	Pgbench both[2] = {{.session = sessions[0]}, {.session = sessions[1]}};
	int clients = plan->row->workers;
	int64 ids_before[2];
	bool going = true;

	/*
	 * Neither side is always the first to connect.  The first waits for the other,
	 * or it would hold that one up for seconds, and get that much warmer.
	 */
	for (int i = 0; going && i < 2; i++)
	{
		int side = (int) ((plan->seed + i) % 2);

		going = (ids_before[side] = transaction_ids_used(sessions[side])) >= 0 &&
			start_pgbench(&both[side], program, contest, side, clients) &&
			await_clients(&both[side], clients);
		if (going)
			kill(both[side].child.pid, SIGSTOP);
	}
	going = going && take_turns(both, plan, wait_events);

	for (int side = 0; side < 2; side++)
	{
		Measurement *measurement = &by_side[side];

		kill_child(&both[side].child);
		measurement->fairness = 1;
		measurement->waits = plan->trial ? palloc0(sizeof(WaitCounts)) : NULL;
		going = going && read_logs(&both[side], measurement);
		if (going && plan->trial)
			measurement->needs =
				pgbench_needs(&measurement->tally, clients,
							  transaction_ids_used(sessions[side]) - ids_before[side]);
	}
	return going;
}
