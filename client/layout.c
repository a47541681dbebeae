/*
 * layout.c
 *	  Plain text that survives a mail client.  Widths are counted in bytes,
 *	  which are never fewer than columns.
 */
#include "postgres_fe.h"

#include "layout.h"

#define MAX_COLUMNS 32
#define WIDEST_CELL 34
#define GAP 2

char *
printable(const char *text)
{
	char *copy = pg_strdup(text);

	for (char *c = copy; *c != '\0'; c++)
		if ((unsigned char) *c < ' ' || *c == 0x7F)
			*c = ' ';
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
	return pnstrdup(printable(text), whole_characters(text, most));
}

static void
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
	bool escaped = strcmp(word, printable(word)) != 0;
	const char *opening = plain ? "" : escaped ? "$'" : "'";
	const char *closing = plain ? "" : "'";
	int line_start = out->len - *column;

	appendStringInfoString(out, opening);
	for (; *word != '\0'; word++)
	{
		if (out->len - line_start > LINE_WIDTH - 9 && (*word & 0xC0) != 0x80)
		{
			appendStringInfo(out, "%s\\\n", closing);
			line_start = out->len;
			appendStringInfoString(out, opening);
		}
		if (escaped && ((unsigned char) *word < ' ' || strchr("'\\\x7F", *word)))
			appendStringInfo(out, "\\%03o", *word);
		else if (*word == '\'')
			appendStringInfoString(out, "'\\''");
		else
			appendStringInfoChar(out, *word);
	}
	appendStringInfoString(out, closing);
	*column = out->len - line_start;
}

void
put_command(StringInfo out, const Json *words)
{
	int column = 1;

	appendStringInfoChar(out, ' ');
	for (const Json *word = json_first(words); word; word = word->next)
	{
		const char *text = word->text ? word->text : "";

		if (column > 4 && column + strlen(text) > LINE_WIDTH - 12)
		{
			appendStringInfoString(out, " \\\n   ");
			column = 3;
		}
		appendStringInfoChar(out, ' ');
		column++;
		put_shell_word(out, text, &column);
	}
	end_line(out);
}

Table
new_table(int key_columns)
{
	Table table = {json_new(JSON_ARRAY, NULL), key_columns};

	new_table_row(&table);
	return table;
}

void
new_table_row(Table *table)
{
	json_add(table->rows, NULL, json_new(JSON_ARRAY, NULL));
}

void
add_cell(Table *table, const char *text)
{
	int widest =
		json_count(table->rows->last) < table->key_columns ? WIDEST_CELL / 2 + 1 : WIDEST_CELL;

	if (json_count(table->rows->last) < MAX_COLUMNS)
		json_add_string(table->rows->last, NULL, shortened(text, widest));
}

/* The key columns, and those from "first" up to "end". */
static void
put_columns(StringInfo out, const Table *table, const int *widths, int first, int end)
{
	for (const Json *row = json_first(table->rows); row; row = row->next)
	{
		int column = 0;

		for (const Json *cell = json_first(row); cell; cell = cell->next, column++)
			if (column < table->key_columns || (column >= first && column < end))
				appendStringInfo(out, "%*s", widths[column] + GAP, cell->text);
		end_line(out);
	}
}

void
put_table(StringInfo out, const Table *table)
{
	int widths[MAX_COLUMNS] = {0};
	int columns = json_count(json_first(table->rows));
	int keys_width = 0;

	for (const Json *row = json_first(table->rows); row; row = row->next)
	{
		int column = 0;

		for (const Json *cell = json_first(row); cell; cell = cell->next, column++)
			widths[column] = Max(widths[column], (int) strlen(cell->text));
	}
	for (int column = 0; column < table->key_columns; column++)
		keys_width += widths[column] + GAP;

	for (int first = table->key_columns, end; first < columns; first = end)
	{
		int width = keys_width + widths[first] + GAP;

		for (end = first + 1; end < columns && width + widths[end] + GAP <= LINE_WIDTH; end++)
			width += widths[end] + GAP;
		if (first > table->key_columns)
			end_line(out);
		put_columns(out, table, widths, first, end);
	}
}
