/*
 * pgbench_words.c
 *	  Reads a user's arguments for pgbench as its getopt_long() does.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "plan/pgbench_words.h"
#include "support/errors.h"
#include "support/text_file.h"

typedef struct PgbenchOption
{
	const char *name;
	const char *letter;
	bool takes_value;
} PgbenchOption;

static const PgbenchOption passed_on[] = {
#define PGBENCH_OPTION(...) {__VA_ARGS__},
#include "plan/pgbench_option_list.h"
#undef PGBENCH_OPTION
};

/* A name may be cut short where only one option begins like that. */
static const PgbenchOption *
find_option(const char *word, const char *text, size_t length, bool is_long)
{
	const PgbenchOption *found = NULL;
	int matches = 0;

	for (const PgbenchOption *option = passed_on; option < passed_on + lengthof(passed_on);
		 option++)
	{
		const char *name = is_long ? option->name : option->letter;

		if (word[0] != '-' || length == 0 || strncmp(name, text, length) != 0)
			continue;
		if (name[length] == '\0')
			return option;
		found = option;
		matches++;
	}
	if (matches != 1)
		fail_usage(
			"%s cannot be passed to pgbench: spinbench sets the connection, --clients and --duration, reads the log, and judges the unthrottled rate",
			word);
	return found;
}

static void
add_script(PgbenchWords *words, bool is_file, const char *value)
{
	const char *weight = strrchr(value, '@');
	const char *name = weight != NULL ? pnstrdup(value, weight - value) : value;

	if (is_file && access(name, R_OK) != 0)
		fail("could not read pgbench's script \"%s\": %m", name);
	words->has_builtin_script |= !is_file;
	(void) list_add(&words->scripts,
					(PgbenchScript){is_file ? name : NULL, is_file ? NULL : name,
									weight != NULL ? weight + 1 : "1"});
}

/* A value is the end of the last word in words->without_folders. */
static void
add_option(PgbenchWords *words, const PgbenchOption *option, const char *value)
{
	const char **last = &words->without_folders.items[words->without_folders.count - 1];
	char letter = *option->letter;

	if (letter == 'f')
		*last =
			psprintf("%.*s%s", (int) (strlen(*last) - strlen(value)), *last, file_name_of(value));
	if (letter == 'f' || letter == 'b')
		add_script(words, letter == 'f', value);
	else if (letter == 'S' || letter == 'N')
		add_script(words, false, letter == 'S' ? "select-only" : "simple-update");
	else
		(void) list_add(&words->others,
						psprintf("--%s%s%s", option->name, *value ? "=" : "", value));
}

PgbenchWords
read_pgbench_words(const Words *arguments)
{
	PgbenchWords words = {0};

	for (int i = 0; i < arguments->count; i++)
	{
		const char *word = *list_add(&words.without_folders, arguments->items[i]);
		bool is_long = strncmp(word, "--", 2) == 0;
		const char *rest = word + (word[0] == '-') + is_long;

		/* Letters without a value can be bundled in front of another, as in -Sf my.sql. */
		do
		{
			size_t length = is_long ? strcspn(rest, "=") : strnlen(rest, 1);
			const PgbenchOption *option = find_option(word, rest, length, is_long);
			const char *value = "";

			rest += length;
			if (option->takes_value && *rest == '\0' && i + 1 == arguments->count)
				fail_usage("pgbench's %s needs a value", word);
			if (option->takes_value && *rest == '\0')
				value = *list_add(&words.without_folders, arguments->items[++i]);
			else if (option->takes_value)
				value = rest + is_long;
			add_option(&words, option, value);
			rest = option->takes_value || is_long ? "" : rest;
		} while (*rest != '\0');
	}
	if (words.scripts.count == 0)
		add_script(&words, false, "tpcb-like");
	return words;
}
