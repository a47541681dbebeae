/*
 * child.h
 *	  Running another program, with no shell in between.
 */
#ifndef CLIENT_CHILD_H
#define CLIENT_CHILD_H

#include "lib/stringinfo.h"

typedef struct Child
{
	const char *const *arguments; /* the program first, NULL last */
	const char *input; /* may be NULL */
	bool (*meanwhile)(void *state); /* called often; false ends the child */
	void *state;
	bool quiet; /* do not report a failure */
} Child;

/* Collects its standard output.  False if it did not exit with status 0. */
extern bool run_child(const Child *child, StringInfo output);
extern bool program_runs(const char *program);

#endif /* CLIENT_CHILD_H */
