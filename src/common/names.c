/*
 * names.c
 *	  Names as users type them.
 */
#include "common/base.h"

#include "lib/stringinfo.h"

#include "common/names.h"

#define SPACES " \t\n\r\f\v"

char *
normal_name(const char *text)
{
	char *name = pstrdup(text + strspn(text, SPACES));

	for (size_t end = strlen(name); end > 0 && strchr(SPACES, name[end - 1]); end--)
		name[end - 1] = '\0';
	for (char *c = name; *c != '\0'; c++)
		*c = (char) pg_ascii_tolower((unsigned char) *c);
	return name;
}

/* Returns the name's index, or -1. */
int
find_name(const char *text, const char *const *names)
{
	char *name = normal_name(text);
	int index = 0;

	while (names[index] != NULL && strcmp(name, names[index]) != 0)
		index++;
	pfree(name);
	return names[index] != NULL ? index : -1;
}

char *
list_names(const char *const *names)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; names[i] != NULL; i++)
		appendStringInfo(&list, "%s%s", i > 0 ? ", " : "", names[i]);
	return list.data;
}
