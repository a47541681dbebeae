/*
 * pgbench_words.h
 *	  The arguments that a user passes on to pgbench.
 */
#ifndef PLAN_PGBENCH_WORDS_H
#define PLAN_PGBENCH_WORDS_H

#include "support/list.h"

/* A script that the arguments run.  One of the first two is NULL. */
typedef struct PgbenchScript
{
	const char *file;
	const char *builtin;
	const char *weight;
} PgbenchScript;

typedef struct PgbenchWords
{
	LIST_OF(PgbenchScript) scripts;
	bool has_builtin_script;
	Words others; /* the options that name no script */
	Words without_folders; /* all as given, for the report: a folder may name a user */
} PgbenchWords;

/* Exits if one may not be passed on, or a script cannot be read.  pgbench itself checks the rest. */
extern PgbenchWords read_pgbench_words(const Words *arguments);

#endif /* PLAN_PGBENCH_WORDS_H */
