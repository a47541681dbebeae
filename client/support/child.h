/*
 * child.h
 *	  Running another program, with no shell in between.
 */
#ifndef SUPPORT_CHILD_H
#define SUPPORT_CHILD_H

#include "lib/stringinfo.h"

#include "support/list.h"

typedef struct Child
{
	/* The caller sets these. */
	Words arguments; /* the program first */
	Words environment; /* NAME=VALUE, beyond our own */
	const char *input; /* may be NULL */
	bool quiet; /* its standard error goes with its output, and a failure is not reported */

	pid_t pid; /* 0 once it has ended */
	int status;
	pid_t guard;
	int to_guard;
	FILE *output;
} Child;

extern bool start_child(Child *child);
extern bool child_has_ended(Child *child);
extern void kill_child(Child *child);

/* These wait, and return false unless it exits with status 0.  "output" may be NULL. */
extern bool finish_child(Child *child, StringInfo output);
extern bool run_child(Child *child, StringInfo output);

extern bool program_runs(const char *program);

/* A private folder, which is removed however we exit. */
extern char *make_scratch_folder(void);
extern void write_scratch_file(const char *path, const char *text);

#endif /* SUPPORT_CHILD_H */
