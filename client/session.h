/*
 * session.h
 *	  A connection to a server that has the extension.
 */
#ifndef CLIENT_SESSION_H
#define CLIENT_SESSION_H

#include "libpq-fe.h"

#include "options.h"

/* One that open_session() has set up. */
typedef PGconn Session;

/* Values always travel as parameters, never in the query's text. */
#define PARAMETERS(...) \
	(int) lengthof(((const char *[]){__VA_ARGS__})), ((const char *[]){__VA_ARGS__})

extern Session *open_session(const char *dbname, PasswordPrompt prompt);

/* The query gives one JSON value.  NULL after an error, reported, or Ctrl-C. */
extern Json *query_json(Session *session, const char *sql, int count,
						const char *const *parameters);

/* The same before anything is measured, when there is nothing to save. */
extern Json *require_json(Session *session, const char *sql, int count,
						  const char *const *parameters);

extern const char *resolve_workload(Session *session, const Json *fields);
extern void try_lock(Session *session, const char *lock, const char *workload);
extern Json *read_environment(Session *session);
extern Json *read_warning_texts(Session *session);
extern bool settle_worker_counts(Session *session, Counts *counts);

#endif /* CLIENT_SESSION_H */
