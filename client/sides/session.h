/*
 * session.h
 *	  A connection to a server.
 */
#ifndef SIDES_SESSION_H
#define SIDES_SESSION_H

#include "libpq-fe.h"

#include "common/experiment.h"
#include "result/result.h"
#include "support/password.h"
#include "support/values.h"

/* A preamble ends with this.  The plain one leaves the user's settings as they are. */
#define IDENTIFY_SERVER "SELECT extract(epoch FROM pg_catalog.pg_postmaster_start_time())"
#define PLAIN_PREAMBLE "BEGIN; " IDENTIFY_SERVER

typedef struct Session
{
	PGconn *connection;
	const char *preamble; /* begins each transaction */
	const char *started_at; /* the server's start, by which we know it again */
	const char *schema; /* the extension's; NULL if the database lacks it */
	int64 clock_offset_ns; /* the server's monotonic clock, less ours */
	LIST_OF(PGconn *) idle; /* further connections, which are never used */
	const char *origin; /* the file and line that its errors are put down to, or NULL */
	const Experiment *experiment; /* whose progress is shown while we wait */
} Session;

/* The first failure of a server or of a query. */
typedef struct Fault
{
	const Session *session; /* NULL if there has been none */
	const char *what;
	const char *sqlstate; /* these two are NULL unless the server has sent an error */
	const char *context;
} Fault;

extern Fault first_fault;

/* If this is not 0, a server that gives no answer for so long is given up on. */
extern int64 longest_silence_ns;

/* If this is set, it is called by give_up(), for a failure before anything is measured. */
extern void (*before_giving_up)(void);

extern void note_fault(Session *session, const char *what, const PGresult *error);
extern bool has_gone_silent(Session *session, int64 since);
extern void give_up(void) __attribute__((noreturn));

/* Values always travel as parameters, never in the query's text. */
#define PARAMETERS(...) \
	(int) lengthof(((const char *[]){__VA_ARGS__})), ((const char *[]){__VA_ARGS__})
#define NO_PARAMETERS 0, NULL

extern Session *open_session(const char *dbname, PasswordPrompt prompt);

/* These return NULL or false after an error, which they report, or after Ctrl-C. */
extern bool hold_idle_connections(Session *session, int count); /* in place of any earlier ones */
extern bool restore_cluster(Session *session, int instance);
extern PGresult *query(Session *session, const char *sql, int count, const char *const *parameters);
extern bool send_query(Session *session, const char *sql, int count, const char *const *parameters);
extern PGresult *finish_query(Session *session, bool quietly);

/* For before anything is measured, when there is nothing to save. */
extern PGresult *require_rows(Session *session, const char *sql, int count,
							  const char *const *parameters);

/* Returns the first value of a query that may well fail, or NULL. */
extern const char *try_value(Session *session, const char *sql);

extern bool pause_for(int64 nanoseconds, const Experiment *experiment);

#endif /* SIDES_SESSION_H */
