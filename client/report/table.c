/*
 * table.c
 *	  Tables of text, cut into several where they are too wide for a mail.
 *	  fe_utils/print.c cannot do that, and writes only to files.
 */
#include "postgres_fe.h"

#include "report/table.h"

#define MAX_COLUMNS 256
#define GAP 2
#define MOST_LONG_KEYS 1000

/* The key columns together, and any one other column, fit on a line. */
#define WIDEST_CELL 30
#define WIDEST_COUNT 7
#define WIDEST_KEYS (LINE_WIDTH - WIDEST_CELL - GAP)

void
new_table_row(Table *table)
{
	(void) list_add(&table->rows, (Words){0});
}

void
add_cell(Table *table, const char *text)
{
	Words *row = &table->rows.items[table->rows.count - 1];
	bool key = row->count < table->key_columns;
	int width = key ? WIDEST_KEYS / table->key_columns - GAP : WIDEST_CELL;

	/* After a name, the other key is a number of workers. */
	if (key && table->named)
		width = row->count > 0	 ? WIDEST_COUNT
			: table->widest_name ? table->widest_name
								 : WIDEST_NAME;

	/* Cut short, two keys might read the same. */
	if (key && strlen(printable(text)) > (size_t) width && table->long_keys.count < MOST_LONG_KEYS)
		text =
			psprintf("[%d]", intern_word(&table->long_keys, shortened(text, 2 * LINE_WIDTH)) + 1);
	if (row->count < MAX_COLUMNS)
		(void) list_add(row, shortened(text, width));
}

void
add_cells(Table *table, int count, const char *const *texts)
{
	for (int i = 0; i < count; i++)
		add_cell(table, texts[i]);
}

/* The key columns, and those from "first" up to "end". */
static void
put_columns(StringInfo out, const Table *table, const int *widths, int first, int end)
{
	for_each(row, &table->rows)
	{
		for (int column = 0; column < row->count; column++)
			if (column < table->key_columns || (column >= first && column < end))
				appendStringInfo(out, "%*s%*s", GAP, "",
								 table->named && column == 0 ? -widths[column] : widths[column],
								 row->items[column]);
		end_line(out);
	}
}

static void
measure_columns(const Table *table, int *widths)
{
	for_each(row, &table->rows)
		for (int column = 0; column < row->count; column++)
			widths[column] = Max(widths[column], (int) strlen(row->items[column]));
}

/* If it were not cut. */
int
table_width(const Table *table)
{
	int widths[MAX_COLUMNS] = {0};
	int sum = 0;

	measure_columns(table, widths);
	for (int column = 0; column < table->rows.items[0].count; column++)
		sum += widths[column] + GAP;
	return sum;
}

void
put_table(StringInfo out, const Table *table)
{
	int widths[MAX_COLUMNS] = {0};
	int columns = table->rows.items[0].count;
	int keys_width = 0;

	measure_columns(table, widths);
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
	for (int i = 0; i < table->long_keys.count; i++)
		put_wrapped(out, psprintf("  [%d] ", i + 1), table->long_keys.items[i]);
}
