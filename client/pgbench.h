/*
 * pgbench.h
 *	  One pgbench run, with its clients' wait events sampled.
 */
#ifndef CLIENT_PGBENCH_H
#define CLIENT_PGBENCH_H

#include "session.h"

extern void find_pgbench(const char *argv0);
extern void check_pgbench(const Json *arguments);

/* Adds to "waits", an object of event: samples.  Returns tps, or 0 on failure. */
extern double run_pgbench(Session *session, const Json *arguments, int clients, int seconds,
						  Json *waits);

#endif /* CLIENT_PGBENCH_H */
