/*
 * layout.c
 *	  Plain text that survives a mail client.  Widths are counted in bytes,
 *	  which are never fewer than columns.
 */
#include "postgres_fe.h"

#include "report/layout.h"

/* Returns its length if the text starts with a character that a terminal or XML cannot take. */
static int
unprintable_length(const unsigned char *text)
{
	if (text[0] < ' ' || text[0] == 0x7F)
		return 1;
	if (text[0] == 0xC2 && text[1] >= 0x80 && text[1] < 0xA0)
		return 2;

	/* U+FFFE and U+FFFF */
	return text[0] == 0xEF && text[1] == 0xBF && text[2] >= 0xBE ? 3 : 0;
}

/* Replaces such characters by spaces.  NULL passes for empty text. */
char *
printable(const char *text)
{
	char *copy = pg_strdup(text ? text : "");

	for (char *c = copy; *c != '\0'; c++)
		memset(c, ' ', unprintable_length((unsigned char *) c));
	return copy;
}

/* At most "most" bytes, and never half a character. */
static int
whole_characters(const char *text, int most)
{
	int length = (int) strnlen(text, most);

	while (length > 1 && (text[length] & 0xC0) == 0x80)
		length--;
	return length;
}

char *
shortened(const char *text, int most)
{
	return printable(text ? pnstrdup(text, whole_characters(text, most)) : NULL);
}

/* On one line and with single spaces.  If that is too long, it ends after a whole word with "...". */
char *
elided(const char *text, int most)
{
	char *line = shortened(text, 8 * most);
	char *end = line;

	for (const char *c = line; *c != '\0'; c++)
		if (*c != ' ' || (end > line && c[1] != ' ' && c[1] != '\0'))
			*end++ = *c;
	*end = '\0';
	if (end - line <= most)
		return line;
	line = shortened(line, most - 3);
	end = strrchr(line, ' ');
	if (end != NULL && end - line > most / 2)
		*end = '\0';
	return psprintf("%s...", line);
}

void
end_line(StringInfo out)
{
	while (out->len > 0 && out->data[out->len - 1] == ' ')
		out->len--;
	appendStringInfoChar(out, '\n');
}

/* Lines after the first are indented, so none can start like a quotation. */
void
put_wrapped(StringInfo out, const char *lead, const char *text)
{
	int used = whole_characters(lead, LINE_WIDTH / 2);
	int indent = Max(used, 2);

	appendBinaryStringInfo(out, printable(lead), used);
	text = printable(text);
	do
	{
		int length = whole_characters(text, LINE_WIDTH - used);
		int at_space = length;

		while (at_space > 0 && text[at_space] != ' ' && text[at_space] != '\0')
			at_space--;
		length = at_space > 0 ? at_space : length;
		appendBinaryStringInfo(out, text, length);
		end_line(out);
		text += length;
		text += strspn(text, " ");
		if (*text != '\0')
			appendStringInfoSpaces(out, used = indent);
	} while (*text != '\0');
}

/*
 * A pgbench script keeps its line ends, because they close its comments and
 * backslash commands.  Lines that do nothing are left out, to save room.
 */
void
put_script(StringInfo out, const char *lead, const char *script, int most_lines)
{
	const char *indent = psprintf("%*s", (int) strlen(lead), "");
	Words lines = {0};

	for (char *line = strtok(pg_strdup(script), "\r\n"); line != NULL; line = strtok(NULL, "\r\n"))
	{
		line = elided(line, most_lines * LINE_WIDTH / 2);
		if (*line != '\0' && strncmp(line, "--", 2) != 0)
			(void) list_add(&lines, line);
	}
	for (int i = 0; i < lines.count && i < most_lines; i++)
	{
		if (i == most_lines - 1 && lines.count > most_lines)
			put_wrapped(out, indent, psprintf("... and %d more lines", lines.count - i));
		else
			put_wrapped(out, i == 0 ? lead : indent, lines.items[i]);
	}
}

/*
 * One word for a POSIX shell, over several lines if need be.  A control
 * character cannot be shown, so such a word is written as $'...'.
 */
static void
put_shell_word(StringInfo out, const char *word, int *column)
{
	bool plain = *word != '\0' &&
		word[strspn(word,
					"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@")] ==
			'\0';
	const char *shown = printable(word);
	bool escaped = strcmp(word, shown) != 0;
	const char *opening = plain ? "" : escaped ? "$'" : "'";
	const char *closing = plain ? "" : "'";
	int line_start = out->len - *column;

	appendStringInfoString(out, opening);
	for (; *word != '\0'; word++, shown++)
	{
		if (out->len - line_start > LINE_WIDTH - 9 && (*shown & 0xC0) != 0x80)
		{
			appendStringInfo(out, "%s\\\n", closing);
			line_start = out->len;
			appendStringInfoString(out, opening);
		}
		if (escaped && (*word != *shown || strchr("'\\", *word)))
			appendStringInfo(out, "\\%03o", (unsigned char) *word);
		else if (*word == '\'')
			appendStringInfoString(out, "'\\''");
		else
			appendStringInfoChar(out, *word);
	}
	appendStringInfoString(out, closing);
	*column = out->len - line_start;
}

void
put_command(StringInfo out, const Words *words)
{
	int column = 1;

	appendStringInfoChar(out, ' ');
	for_each(word, words)
	{
		if (column > 4 && column + strlen(*word) > LINE_WIDTH - 12)
		{
			appendStringInfoString(out, " \\\n   ");
			column = 3;
		}
		appendStringInfoChar(out, ' ');
		column++;
		put_shell_word(out, *word, &column);
	}
	end_line(out);
}
