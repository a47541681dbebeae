/*
 * names.c
 *	  Names as users type them.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "parser/scansup.h"

#include "harness/names.h"

char *
normal_name(const char *text, size_t length)
{
	char *name;

	while (length > 0 && scanner_isspace(text[length - 1]))
		length--;
	for (; length > 0 && scanner_isspace(*text); length--)
		text++;
	name = pnstrdup(text, length);
	for (char *c = name; *c != '\0'; c++)
		*c = (char) pg_ascii_tolower((unsigned char) *c);
	return name;
}

/* The index of text in names, which end with NULL; else an error lists them. */
int
choose_name(const char *what, const char *text, const char *const *names)
{
	char *name = normal_name(text, strlen(text));
	StringInfoData known;

	for (int i = 0; names[i] != NULL; i++)
	{
		if (strcmp(name, names[i]) == 0)
		{
			pfree(name);
			return i;
		}
	}

	initStringInfo(&known);
	for (int i = 0; names[i] != NULL; i++)
		appendStringInfo(&known, "%s%s", i > 0 ? ", " : "", names[i]);
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unknown %s \"%s\"", what, name), errhint("Valid names are: %s.", known.data));
	pg_unreachable();
}
