/*
 * agenda.h
 *	  The state of a command that measures: its servers, its rows, and its result so far.
 *
 * A row goes through three stages.  A PlannedRow says what it runs.  That becomes a RunningRow for
 * each worker count and workload, whose rounds the scheduler in common/experiment.c arranges.  In
 * the end each is judged, and becomes a ResultRow.
 */
#ifndef EXPERIMENT_AGENDA_H
#define EXPERIMENT_AGENDA_H

#include "plan/options.h"
#include "sides/sides.h"

/* What a profile found on one side, in each of its passes. */
typedef LIST_OF(Shares) Passes;

typedef struct RunningRow
{
	const PlannedRow *planned;
	int section; /* its place in the result; each further pair of its sides has the next */
	int workers; /* or clients */
	const SideList *sides;
	Warnings warnings; /* that are known beforehand */

	/* What the sides keep between its rounds, or add to its result. */
	Timetable timetable;
	Passes symbols[MAX_SERVER_SIDES];
	Passes lock_callers[MAX_SERVER_SIDES];
	ResultRow run;
} RunningRow;

typedef struct Server
{
	const char *conninfo;
	Session *session;
	Facts environment;
	bool is_ready_for_locks;
} Server;

typedef struct Agenda
{
	const Options *options;
	Result result;
	LIST_OF(RunningRow) rows;
	const RunningRow *running; /* NULL before the first round */

	Session *session; /* on --dbname's server, if sides take turns there */
	LIST_OF(Server) servers; /* that sides have to themselves */
	const char *pgbench;
	int64 uncounted_ns; /* spent on what the time budget does not cover */

	/* For locks and paths, as the first server says. */
	Levels workers;
	Warnings of_workers;
	const char *tight_pin;
	double loops_per_us;
	int cores_in_a_socket; /* these two are 0 unless there are several */
	int cores_in_a_cache;
} Agenda;

#define section_of(agenda, row) (&(agenda)->result.sections.items[(row)->section])
#define has_own_servers(planned) ((planned)->sides.items[0].servers.count > 0)

/* agenda.c and survey.c, which plan the rows of each command.  They exit on failure. */
extern void make_agenda(Agenda *agenda, const Options *options);
extern PlannedRow row_with_sides(Section heading, int count, const PlannedSide *sides);
extern void plan_survey(Agenda *agenda);

/* rows.c.  So do these. */
extern void add_row(Agenda *agenda, const PlannedRow *planned);
extern void add_pgbench_control(Agenda *agenda);
extern Levels levels_between(int cpus);

/* The pairs of so many sides, in the order of their sections: each against the first, then the rest. */
extern int pair_count(int side_count);
extern Pair nth_pair(int side_count, int n);

/* servers.c.  meet_servers() returns the warnings that hold for a row because of its servers. */
extern void meet_one_server(Agenda *agenda);
extern Warnings meet_servers(Agenda *agenda, const PlannedRow *planned);
extern void connect_idle_clients(Agenda *agenda);
extern Session *session_of(const Agenda *agenda, const PlannedSide *side, int instance);

/* The same after restoring its cluster, if that is the side's rule.  Returns NULL after an error. */
extern Session *session_to_run_in(const Agenda *agenda, const PlannedSide *side, int instance);

/* trace.c */
extern void trace_row(const Options *options);

/* measure.c.  The result is marked complete unless an error or Ctrl-C cut it short. */
extern void measure(Agenda *agenda, Options *options);

/* collect.c */
extern void collect_rows(Agenda *agenda, const Experiment *experiment);
extern int interval_count(const Agenda *agenda);

/* profile_shares.c */
extern void summarize_profile(const Passes *baseline, const Passes *candidate,
							  const Words *favoured, double confidence, Shares *means[2],
							  Shares *margins);

#endif /* EXPERIMENT_AGENDA_H */
