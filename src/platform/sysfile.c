/*
 * sysfile.c
 *	  Reading /proc and /sys.  Numbers are -1 where unknown.
 */
#include "c.h"

#include <ctype.h>

#include "platform/sysfile.h"

char *system_root = NULL;

bool
sysfile_path(const char *path, char rooted[MAXPGPATH])
{
	return snprintf(rooted, MAXPGPATH, "%s%s", system_root ? system_root : "", path) < MAXPGPATH;
}

FILE *
sysfile_open(const char *path)
{
	char rooted[MAXPGPATH];

	return sysfile_path(path, rooted) ? fopen(rooted, "r") : NULL;
}

/* Cuts an overlong line, and leaves only text that is valid in any encoding. */
bool
sysfile_next_line(FILE *file, char line[SYSFILE_LINE])
{
	int length = 0;
	int c = getc(file);

	if (c == EOF)
		return false;
	for (; c != EOF && c != '\n'; c = getc(file))
	{
		if (c == '\t' || c == '\r')
			c = ' ';
		if (length < SYSFILE_LINE - 1)
			line[length++] = (char) (c < ' ' || c > '~' ? '?' : c);
	}
	while (length > 0 && line[length - 1] == ' ')
		length--;
	line[length] = '\0';
	return true;
}

bool
sysfile_first_line(const char *path, char line[SYSFILE_LINE])
{
	FILE *file = sysfile_open(path);
	bool found;

	if (file == NULL)
		return false;
	found = sysfile_next_line(file, line) && line[0] != '\0';
	fclose(file);
	return found;
}

/* The value on the next line that reads "key: value" or "key 123". */
bool
sysfile_next_field(FILE *file, const char *key, char value[SYSFILE_LINE])
{
	size_t key_length = strlen(key);
	char line[SYSFILE_LINE];
	bool found = false;

	while (!found && sysfile_next_line(file, line))
	{
		const char *rest = line + key_length;

		if (strncmp(line, key, key_length) != 0 || (*rest != ' ' && *rest != ':'))
			continue;
		rest += strspn(rest, " ");
		if (*rest != ':' && !isdigit((unsigned char) *rest))
			continue;
		rest += strspn(rest, ": ");
		strlcpy(value, rest, SYSFILE_LINE);
		found = *rest != '\0';
	}
	return found;
}

bool
sysfile_field(const char *path, const char *key, char value[SYSFILE_LINE])
{
	FILE *file = sysfile_open(path);
	bool found;

	if (file == NULL)
		return false;
	found = sysfile_next_field(file, key, value);
	fclose(file);
	return found;
}

/* Refuses more than 15 digits, so that callers can add and scale freely. */
int64
leading_number(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits >= 1 && digits <= 15 ? strtoll(text, NULL, 10) : -1;
}

int64
sysfile_number(const char *path)
{
	char line[SYSFILE_LINE];

	return sysfile_first_line(path, line) ? leading_number(line) : -1;
}

int64
sysfile_field_number(const char *path, const char *key)
{
	char value[SYSFILE_LINE];

	return sysfile_field(path, key, value) ? leading_number(value) : -1;
}

bool
has_word(const char *text, const char *word, const char *separators)
{
	while (*text != '\0')
	{
		size_t length = strcspn(text, separators);

		if (length == strlen(word) && strncmp(text, word, length) == 0)
			return true;
		text += length;
		text += strspn(text, separators);
	}
	return false;
}
