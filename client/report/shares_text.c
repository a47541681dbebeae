/*
 * shares_text.c
 *	  Where the two sides' time went: wait events, and a profile's symbols.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/table.h"
#include "report/text_parts.h"

#define MOST_LINES_FOR_A_ROW 10

typedef struct Line
{
	const char *name;
	double percent[2];
} Line;

typedef LIST_OF(Line) Lines;

typedef struct SharesTable
{
	const char *heading;
	size_t offset; /* in ResultSide */
	bool in_percent; /* else they are counts, which make up the whole */
	double least_percent; /* on at least one side, for a line to be shown */
} SharesTable;

static const SharesTable tables[] = {
	{"share of client time", offsetof(ResultSide, wait_events), false, 0.5},
	{"CPU time, by symbol", offsetof(ResultSide, symbols), true, 0.5},
	{"CPU time in locks, by caller", offsetof(ResultSide, lock_callers), true, 0.05},
};

static int
by_name(const void *left, const void *right)
{
	return strcmp(((const Line *) left)->name, ((const Line *) right)->name);
}

static double
larger_share(const Line *line)
{
	return fmax(line->percent[0], line->percent[1]);
}

static int
largest_first(const void *left, const void *right)
{
	double a = larger_share(left);
	double b = larger_share(right);

	return a != b ? (a < b) - (a > b) : by_name(left, right);
}

/* Both sides' shares, a line for each name. */
static Lines
join_sides(const ResultRow *row, const SharesTable *table)
{
	Lines all = {0};
	Lines joined = {0};

	for (int side = 0; side < 2; side++)
	{
		const Shares *shares = (const Shares *) ((const char *) &row->sides[side] + table->offset);
		double total = 0;

		for_each(share, shares)
			total += fabs(share->amount);
		for_each(share, shares)
			list_add(&all, (Line){share->name})->percent[side] =
				table->in_percent || total == 0 ? share->amount : 100 * (share->amount / total);
	}
	list_sort(&all, by_name);
	for_each(line, &all)
	{
		if (joined.count == 0 || by_name(line, &joined.items[joined.count - 1]) != 0)
			(void) list_add(&joined, (Line){line->name});
		for (int side = 0; side < 2; side++)
			joined.items[joined.count - 1].percent[side] += line->percent[side];
	}
	list_sort(&joined, largest_first);
	return joined;
}

static void
add_line(Table *table, const char *count, const char *name, const char *one, const char *other)
{
	new_table_row(table);
	add_cell(table, count);
	add_cell(table, name);
	add_cell(table, one);
	add_cell(table, other);
}

void
put_shares(StringInfo out, const Section *section)
{
	for (const SharesTable *shares = tables; shares < tables + lengthof(tables); shares++)
	{
		Table table = {.key_columns = 1};

		add_line(&table, count_heading(section), shares->heading, "baseline", "candidate");
		for_each(row, &section->rows)
		{
			Lines lines = join_sides(row, shares);

			lines.count = Min(lines.count, MOST_LINES_FOR_A_ROW);
			for_each(line, &lines)
				if (larger_share(line) >= shares->least_percent)
					add_line(&table, psprintf("%.9g", row->workers), line->name,
							 as_percent(line->percent[0]), as_percent(line->percent[1]));
		}
		if (table.rows.count == 1)
			continue;
		end_line(out);
		put_table(out, &table);
	}
}
