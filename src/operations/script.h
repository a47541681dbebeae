/*
 * script.h
 *	  Paths that are written in SQL.
 *
 * A script is some statements, of which the last is the step.  It may use $1 for the
 * worker's number, from 0, and $2 for the number of that worker's step.  The others are the
 * set-up, and every worker has the settings that those leave behind.
 */
#ifndef OPERATIONS_SCRIPT_H
#define OPERATIONS_SCRIPT_H

#include "operations/path.h"

/* A user's script runs with the caller's rights, and one of ours as a superuser. */
typedef enum ScriptAuthor
{
	USERS_SCRIPT,
	OUR_SCRIPT
} ScriptAuthor;

/* A path that runs a script has this as its shared memory. */
typedef struct SharedScript
{
	char session[32768]; /* as the set-up has left it */
} SharedScript;

extern void accept_script(const char *text);
extern void set_script_up(PathWorker *me, const char *text, ScriptAuthor author);
extern void join_script(PathWorker *me, const char *text, ScriptAuthor author);

/* These are a ServerPath's callbacks.  Each step is a transaction. */
extern void enter_script(PathWorker *me);
extern void run_prepared_statement(PathWorker *me);
extern void plan_and_run_statement(PathWorker *me);
extern void leave_script(PathWorker *me);

/* Between enter_script() and leave_script(), runs another statement.  Returns its number of rows. */
extern int64 run_statement(PathWorker *me, const char *statement);

/* The rows that the worker's steps have returned or changed. */
extern int64 rows_processed(PathWorker *me);

/* For after an error in a backend that goes on living.  The transaction must not be aborted. */
extern void restore_callers_session(void);

#endif /* OPERATIONS_SCRIPT_H */
