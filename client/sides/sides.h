/*
 * sides.h
 *	  The three kinds of side that the planner's rounds can run on: a lock in one
 *	  server, a lock in each of two servers, and a pgbench against each.
 *
 * Functions that return bool give false after an error, which they have
 * reported, or after Ctrl-C.  The others exit on failure.
 */
#ifndef SIDES_SIDES_H
#define SIDES_SIDES_H

#include "sides/session.h"

/* What a row's sides run. */
typedef struct Contest
{
	int side_count;
	const char *locks[MAX_SIDES];
	Workload workloads[2]; /* the second serves all sides after the first */
	Words pgbench_arguments;
	const char *server_options; /* for pgbench's sessions, as in PGOPTIONS; may be NULL */
} Contest;

/* What two servers have learnt of their timetable for one row. */
typedef struct Timetable
{
	int64 lead_ns; /* from our call until the first slice */
	int64 gap_ns; /* between slices */
} Timetable;

/* lock_sides.c */
extern ResultRow try_lock(Session *session, const char *lock, const Workload *workload);
extern bool run_lock_once(Session *session, const char *lock, const Workload *workload, int workers,
						  int64 duration_ns, ResultRow *row);
extern bool run_lock_round(Session *session, const Contest *contest, const RoundPlan *plan,
						   Measurement *by_side);
extern bool send_lock_round(Session *session, const Contest *contest, const RoundPlan *plan);
extern bool finish_lock_round(Session *session, int side_count, Measurement *by_side);

/* two_servers.c */
extern void read_clock_offset(Session *session);
extern bool learn_timetable(Timetable *timetable, const Measurement by_side[2], bool trial);
extern bool run_two_server_round(Session *sessions[2], const Contest *contest,
								 const RoundPlan *plan, Timetable *timetable, Measurement *by_side);

/* pgbench_round.c.  A trial adds to the two sides' wait events. */
extern bool run_pgbench_round(const char *program, Session *sessions[2], const Contest *contest,
							  const RoundPlan *plan, Shares wait_events[2], Measurement *by_side);

#endif /* SIDES_SIDES_H */
