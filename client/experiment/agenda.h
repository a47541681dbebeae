/*
 * agenda.h
 *	  What a command is to measure, and on which servers.
 *
 * Data goes one way: options -> agenda -> the planner and the sides -> result.
 */
#ifndef EXPERIMENT_AGENDA_H
#define EXPERIMENT_AGENDA_H

#include "sides/sides.h"

/* Seconds for each row, if the options leave that open. */
#define USUAL_RATE_DURATION 1
#define USUAL_COMPARE_DURATION 3
#define USUAL_SERVERS_DURATION 6
#define USUAL_PGBENCH_DURATION 36

/* What a profile found on one side, in each of its passes. */
typedef LIST_OF(Shares) Passes;

/* One row for the planner. */
typedef struct Task
{
	int section; /* its place in the result; each further pair of its sides has the next */
	int workers; /* or clients */
	const SideList *sides;
	const PlannedQuestion *planned; /* NULL unless a tool has chosen it */
	Warnings warnings; /* that are known beforehand */

	/* What the sides keep between its rounds, or add to its result. */
	Timetable timetable;
	Passes symbols[MAX_SERVER_SIDES];
	Passes lock_callers[MAX_SERVER_SIDES];
	ResultRow run;
} Task;

typedef struct Agenda
{
	const Options *options;
	Result result; /* with every section, but as yet no rows */
	LIST_OF(Task) tasks;
	double usual_duration; /* one of the above */
	const Task *running; /* NULL before the first round */

	Session *server; /* for sides in one server */
	Session *instances[MAX_SERVER_SIDES][MAX_INSTANCES]; /* for two or more servers, by side */
	int server_sides;
	int instance_count;
	Warnings of_instances;
	const char *pgbench;

	/* For locks and paths, as the first server says. */
	Counts workers;
	Warnings of_workers;
	const char *tight_pin;
	double loops_per_us;
	int cores_in_a_socket; /* these two are 0 unless there are several */
	int cores_in_a_cache;
} Agenda;

/* Which worker counts a question is put at, unless the user names them. */
#define ALONE 1
#define ALL_CPUS 2
#define CROWDED 4
#define ONE_SOCKET 8 /* its cores; only where there are several sockets */
#define ONE_CACHE 16 /* its cores; only where a socket has several caches */
#define EVERY_COUNT 0

typedef struct Question
{
	Section heading; /* all but its rows */
	Words names; /* of each side's lock or path */
	const char *fields; /* assignments with spaces between, or NULL */
	const char *candidate_fields;
	const char *default_fields; /* the same, for what the user's options leave open */
	int counts;
	const PlannedQuestion *planned;
} Question;

/* agenda.c.  All of these exit on failure. */
extern void make_agenda(Agenda *agenda, const Options *options);
extern void add_question(Agenda *agenda, const Question *question);
extern void add_pgbench(Agenda *agenda, Section heading, const Words *arguments,
						const char *server_options);
extern void add_pgbench_control(Agenda *agenda);
extern void add_sections(Agenda *agenda, Section heading, int side_count,
						 const PlannedQuestion *planned);

/* The pairs of so many sides, in the order of their sections: each against the first, then the rest. */
extern int pair_count(int side_count);
extern Pair nth_pair(int side_count, int n);

/* servers.c */
extern void meet_one_server(Agenda *agenda);
extern void meet_two_servers(Agenda *agenda, bool for_locks);
extern void check_pgbench_tables(Agenda *agenda);
extern void sessions_for_round(const Agenda *agenda, const Task *task, int instance,
							   Session **sessions);

/* survey.c and patch.c */
extern void plan_survey(Agenda *agenda);
extern void plan_paths(Agenda *agenda);
extern void plan_patch(Agenda *agenda);
extern void set_counts(ResultRow *row, const PlannedQuestion *planned, Pair pair);

/* measure.c.  The result is marked complete unless an error or Ctrl-C cut it short. */
extern void measure(Agenda *agenda, Options *options);

/* collect.c */
extern void collect_rows(Agenda *agenda, const Experiment *experiment);
extern int interval_count(const Agenda *agenda);

/* profile_shares.c */
extern void summarize_profile(const Passes *baseline, const Passes *candidate,
							  const Words *favoured, double confidence, Shares *means[2],
							  Shares *margins);

/* blame.c */
extern void blame_patch_if_broken(Agenda *agenda);

#define section_of(agenda, task) (&(agenda)->result.sections.items[(task)->section])

#endif /* EXPERIMENT_AGENDA_H */
