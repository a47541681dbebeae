/*
 * sql_file.c
 *	  A user's file of SQL, or of C, as an operand.
 */
#include "postgres_fe.h"

#include "catalogue/sql_file.h"
#include "support/errors.h"
#include "support/text_file.h"

#define LONGEST_ROW_NAME 20

static bool
is_sql_text(const char *operand)
{
	return pg_strncasecmp(operand, "sql:", 4) == 0;
}

bool
names_c_file(const char *operand)
{
	return has_suffix(operand, ".c") && !is_sql_text(operand);
}

bool
names_sql_file(const char *operand)
{
	return has_suffix(operand, ".sql") && !is_sql_text(operand);
}

const char *
sql_file_row_name(const char *file)
{
	const char *whole = file_name_of(file);
	char *name = pnstrdup(whole, Min(strlen(whole) - strlen(".sql"), LONGEST_ROW_NAME));

	for (char *c = name; *c != '\0'; c++)
		if (!isalnum((unsigned char) *c) && !IS_HIGHBIT_SET(*c) && strchr(".-", *c) == NULL)
			*c = '_';
	while (!is_utf8(name, strlen(name)))
		name[strlen(name) - 1] = '\0';
	return name;
}

static void
refuse_pgbench_script(const char *file, const char *text)
{
	static const char *const commands[] = {"set", "shell", "sleep", "gset", "if", "startpipeline"};
	const char *lines = psprintf("\n%s", text);

	for (size_t i = 0; i < lengthof(commands); i++)
		if (strstr(lines, psprintf("\n\\%s", commands[i])) != NULL)
			fail("\"%s\" is a pgbench script, as it has \\%s; give it as: -- -f %s", file,
				 commands[i], file);
}

const char *
read_sql_file(const char *file)
{
	StringInfo bytes = read_whole_file(file);
	StringInfo name = makeStringInfo();
	size_t size = bytes->len;
	const char *text = as_utf8(bytes->data, &size);

	if (!is_utf8(text, size))
		fail("could not read \"%s\": it is not UTF-8 text", file);
	if (strspn(text, " \t\r\n") == size)
		fail("\"%s\" is empty", file);
	refuse_pgbench_script(file, text);
	appendStringInfoString(name, "sql:");
	for (; *text != '\0'; text++)
		if (text[0] != '\r' || text[1] != '\n')
			appendStringInfoChar(name, *text);
	return name->data;
}
