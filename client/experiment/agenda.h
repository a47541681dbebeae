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

/* One row for the planner. */
typedef struct Task
{
	int section; /* its place in the result */
	int workers; /* or clients */
	const Contest *contest;
	Warnings warnings; /* that are known beforehand */

	/* What the sides keep between its rounds, or add to its result. */
	Timetable timetable;
	Shares wait_events[2];
	Shares symbols[2];
	Shares lock_callers[2];
	ResultRow run;
} Task;

typedef struct Agenda
{
	const Options *options;
	Result result; /* with every section, but as yet no rows */
	LIST_OF(Task) tasks;
	double usual_duration; /* one of the above */
	bool with_tails; /* report the trials' waits where a workload samples none */

	Session *server; /* for locks in one server */
	Session *instances[2][MAX_INSTANCES]; /* for two servers, by side */
	int instance_count;
	Warnings of_instances;
	const char *pgbench;

	/* For locks, as the first server says. */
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
	const char *title; /* may be NULL */
	const char *baseline;
	const char *candidate;
	const char *fields; /* assignments with spaces between, or NULL */
	int counts;
	bool control;
	const char *candidate_fields;
} Question;

/* agenda.c.  All of these exit on failure. */
extern Agenda make_agenda(const Options *options);
extern void add_question(Agenda *agenda, SectionType type, const Question *question);
extern void add_pgbench(Agenda *agenda, const char *title, const Words *arguments,
						const char *server_options);

/* servers.c */
extern void meet_one_server(Agenda *agenda);
extern void meet_two_servers(Agenda *agenda, bool for_locks);
extern void check_pgbench_tables(Agenda *agenda);

/* survey.c and patch.c */
extern void plan_survey(Agenda *agenda);
extern void plan_patch(Agenda *agenda);

/* measure.c.  The result is marked complete unless an error or Ctrl-C cut it short. */
extern Result measure(Agenda *agenda, Options *options);

/* collect.c */
extern void collect_rows(Agenda *agenda, const Experiment *experiment);

#endif /* EXPERIMENT_AGENDA_H */
