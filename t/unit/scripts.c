/*
 * scripts.c
 *	  pgbench's scripts are found among its options, and no other word is taken for an option.
 */
#include "postgres_fe.h"

#include "plan/pgbench_words.h"
#include "properties.h"

#define one_of(choices) ((choices)[between(0, lengthof(choices) - 1)])

static bool
scripts_are_taken_from_the_options(void)
{
	static const char *const forms[][3] = {{"-f", "/dev/null@3"},
										   {"-f/dev/null@3"},
										   {"--file=/dev/null@3"},
										   {"--fil", "/dev/null@3"},
										   {"-nf", "/dev/null@3"}};
	static const char *const values[][3] = {{"-D", "-c=f/x"}, {"-D-c=f/x"}, {"--define", "-c=f/x"}};
	const char *const *form = one_of(forms);
	Words words = {0};
	PgbenchWords read;
	const char *repeated;

	(void) list_add(&words, "-SMprepared");
	for (const char *const *word = one_of(values); *word != NULL; word++)
		(void) list_add(&words, *word);
	for (const char *const *word = form; *word != NULL; word++)
		(void) list_add(&words, *word);
	read = read_pgbench_words(&words);
	repeated = joined(&read.without_folders, " ");
	return read.scripts.count == 2 && strcmp(read.scripts.items[0].builtin, "select-only") == 0 &&
		strcmp(read.scripts.items[1].file, "/dev/null") == 0 &&
		strcmp(read.scripts.items[1].weight, "3") == 0 && strstr(repeated, "dev") == NULL &&
		strstr(repeated, "null@3") != NULL && strstr(repeated, "=f/x") != NULL &&
		strcmp(joined(&read.others, " "),
			   psprintf("--protocol=prepared --define=-c=f/x%s",
						form[0][1] == 'n' ? " --no-vacuum" : "")) == 0;
}

void
test_scripts(void)
{
	ALWAYS(scripts_are_taken_from_the_options, 100);
}
