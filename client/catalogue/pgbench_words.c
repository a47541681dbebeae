/*
 * pgbench_words.c
 *	  The arguments that a user passes on to pgbench.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "catalogue/pgbench_words.h"
#include "support/errors.h"

/* Returns the option's value, less any weight, or NULL if the word is another option. */
static const char *
script_named(const char *const *word, const char *const *end, char letter, const char *long_name)
{
	const char *rest = *word + strspn(*word, "-ClnNrSv");
	bool is_long = strncmp(*word, long_name, strlen(long_name)) == 0;

	if (!is_long && (**word != '-' || (*word)[1] == '-' || *rest != letter))
		return NULL;
	rest = is_long ? *word + strlen(long_name) : rest + 1;
	rest = *rest != '\0' ? rest + is_long : word + 1 < end ? word[1] : "";
	return pnstrdup(rest, strcspn(rest, "@"));
}

PgbenchScripts
pgbench_scripts(const Words *arguments)
{
	PgbenchScripts scripts = {0};

	for_each(word, arguments)
	{
		const char *const *end = arguments->items + arguments->count;
		const char *file = script_named(word, end, 'f', "--file");
		const char *builtin = script_named(word, end, 'b', "--builtin");
		char *bundled =
			pnstrdup(*word, (*word)[0] == '-' && (*word)[1] != '-' ? strspn(*word, "-ClnNrSv") : 0);

		if (strchr(bundled, 'S') != NULL || strcmp(*word, "--select-only") == 0)
			builtin = "select-only";
		else if (strchr(bundled, 'N') != NULL || strcmp(*word, "--skip-some-updates") == 0)
			builtin = "simple-update";
		if (builtin != NULL)
			(void) list_add(&scripts, (PgbenchScript){.builtin = builtin});
		if (file != NULL && strcmp(file, "-") != 0)
			(void) list_add(&scripts, (PgbenchScript){.file = file});
	}
	if (scripts.count == 0)
		(void) list_add(&scripts, (PgbenchScript){.builtin = "tpcb-like"});
	return scripts;
}

/* Whether the word sets the server, the user, the clients, the length, the rate or the log's form. */
static bool
is_ours_to_set(const char *word)
{
	static const char *const ours[] = {"--cl", "--ti", "--tr", "--init", "--ho",
									   "--po", "--us", "--db", "--rat",	 "--ag"};

	for (size_t i = 0; i < lengthof(ours); i++)
		if (strncmp(word, ours[i], strlen(ours[i])) == 0)
			return true;
	if (*word++ != '-')
		return false;

	/* Options without a value can be bundled in front, as in -Sc4. */
	word += strspn(word, "ClnNrSv");
	return *word != '\0' && strchr("cTtihpUR", *word) != NULL;
}

void
check_pgbench_words(const Words *arguments)
{
	PgbenchScripts scripts = pgbench_scripts(arguments);

	for_each(word, arguments)
		if (is_ours_to_set(*word))
			fail_usage(
				"%s cannot be passed to pgbench: spinbench sets the connection, --clients and --duration, reads the log, and judges the unthrottled rate",
				*word);
	for_each(script, &scripts)
		if (script->file != NULL && access(script->file, R_OK) != 0)
			fail("could not read pgbench's script \"%s\": %m", script->file);
}

static const char *
without_folder(const char *word, const char *previous)
{
	const char *name = strrchr(word, '/');

	if (name == NULL)
		return word;
	if (*word != '-')
		return strcmp(previous, "-D") == 0 || strcmp(previous, "--define") == 0 ? word : name + 1;
	if (word[1] == '-')
		return strncmp(word, "--define", 8) == 0
			? word
			: psprintf("%.*s%s", (int) strcspn(word, "=") + 1, word, name + 1);
	return word[strcspn(word, "Df")] == 'f'
		? psprintf("%.*s%s", (int) strcspn(word, "f") + 1, word, name + 1)
		: word;
}

Words
without_folders(const Words *arguments)
{
	const char *previous = "";
	Words words = {0};

	for_each(word, arguments)
	{
		(void) list_add(&words, without_folder(*word, previous));
		previous = *word;
	}
	return words;
}
