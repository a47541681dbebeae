/*
 * sides.h
 *	  The three kinds of side that the scheduler's rounds can run on: locks or paths
 *	  in one server, one in each of several servers, and a pgbench against each.
 *
 * Functions that return bool give false after an error, which they have
 * reported, or after Ctrl-C.  The others exit on failure.
 */
#ifndef SIDES_SIDES_H
#define SIDES_SIDES_H

#include "common/timetable.h"
#include "sides/session.h"

/* What a row's sides run. */
typedef struct SideList
{
	int count;
	const char *names[MAX_SIDES]; /* of locks or paths; NULL for pgbench */
	Workload workloads[MAX_SIDES];
	int layouts; /* if not 0, each lock has so many, and they are the row's instances */
	Words pgbench_arguments;
	const char *scale; /* for :scale in pgbench's scripts; may be NULL */
	const char *server_options; /* for pgbench's sessions, as in PGOPTIONS; may be NULL */
} SideList;

/* one_server.c */
extern ResultRow try_lock(Session *session, const char *lock, const Workload *workload);
extern bool run_lock_once(Session *session, const char *lock, const Workload *workload, int workers,
						  int64 duration_ns, ResultRow *row);
extern bool run_one_server_round(Session *session, const SideList *sides, const RoundPlan *plan,
								 Measurement *by_side);
extern void trace_sides(Session *session, const SideList *sides, int workers, int laps);
extern bool send_round(Session *session, const SideList *sides, const RoundPlan *plan);
extern bool finish_round(Session *session, int side_count, Measurement *by_side);

/* two_servers.c.  Here and below, there is a session for each side. */
extern void read_clock_offset(Session *session);
extern bool run_timetabled_round(Session **sessions, const SideList *sides, const RoundPlan *plan,
								 Timetable *timetable, Measurement *by_side);

/* pgbench_round.c */
extern bool run_pgbench_round(const char *program, Session **sessions, const SideList *sides,
							  const RoundPlan *plan, Measurement *by_side);

#endif /* SIDES_SIDES_H */
