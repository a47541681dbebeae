/*
 * pgbench.h
 *	  Starting pgbench against a session's server, and reading its logs.
 */
#ifndef SIDES_PGBENCH_H
#define SIDES_PGBENCH_H

#include "sides/sides.h"
#include "support/child.h"

/* A stretch of a side's time that counts, by clock_ns(). */
typedef struct Stretch
{
	int64 resumed_at; /* what began before this has spent time stopped */
	int64 from;
	int64 to;
} Stretch;

typedef LIST_OF(Stretch) Stretches;

typedef struct Pgbench
{
	Child child;
	Session *session;
	const char *application; /* the name by which its clients are found */
	const char *log_prefix;
	int64 log_clock_lead_ns; /* of its logs' times over clock_ns() */
	Stretches stretches; /* in order */
	StringInfo summary; /* what it printed, once it has ended */
	bool failed;
} Pgbench;

/* pgbench.c.  The first four exit on failure. */
extern const char *find_pgbench(const char *our_program);
extern void check_pgbench_arguments(const char *program, const Words *arguments);
extern const char *builtin_script(const char *program, const char *name);
extern void check_room_for_clients(Session *session, int clients);
extern bool start_pgbench(Pgbench *pgbench, const char *program, const SideList *sides, int side,
						  int clients);

/* pgbench_log.c */
extern int64 wall_clock_lead_ns(void);
extern int64 logged_bytes(const Pgbench *pgbench);
extern bool read_logs(const Pgbench *pgbench, Measurement *measurement);

#endif /* SIDES_PGBENCH_H */
