/*
 * sheet.c
 *	  The table of timings in a short report: a line for each row, and a column for each
 *	  version of a patch or each of several results.
 *
 * Rows are matched by sorting, so that the time stays in proportion to their
 * number.  Lines then appear in the order of their first mention.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/hashfn.h"

#include "report/table.h"
#include "report/text_parts.h"

typedef struct Cell
{
	const Section *section;
	const ResultRow *row;
	const char *label;
	const char *key; /* rows share a line only if they measured the same thing */
	int repeat; /* a row that was measured twice gets a second line */
	int column;
	int order;
	int line_order; /* the least "order" in its line */
} Cell;

typedef LIST_OF(Cell) Cells;

typedef struct Sheet
{
	Cells cells;
	Words columns;
	const char *count_heading;
	const char *rate_heading; /* NULL unless all columns have the same baseline */
} Sheet;

/* What only the command tells of the work: pgbench's options, and a given speed. */
static const char *
options_that_matter(const Result *result)
{
	StringInfo text = makeStringInfo();
	bool for_pgbench = false;

	for_each(word, &result->command)
	{
		if (for_pgbench || strstr(*word, "--loops-per-us=") == *word)
			appendStringInfo(text, " %s", *word);
		for_pgbench |= strcmp(*word, "--") == 0;
	}
	if (text->len <= 2 * LINE_WIDTH)
		return text->data;
	return psprintf("%s... (%08x)", shortened(text->data, 2 * LINE_WIDTH),
					hash_bytes((unsigned char *) text->data, text->len));
}

static void
add_section_cells(Sheet *sheet, const Result *result, const Section *section, int column)
{
	Axes axes = section_axes(section);
	const char *label = section_label(result, section);
	const char *work =
		psprintf("%s%s", workload_phrase(section, &axes), options_that_matter(result));

	if (sheet->count_heading != NULL && strcmp(sheet->count_heading, count_heading(section)) != 0)
		sheet->count_heading = "n";
	else
		sheet->count_heading = count_heading(section);
	for_each(row, &section->rows)
	{
		Cell *cell =
			list_add(&sheet->cells,
					 (Cell){section, row, label, .column = column, .order = sheet->cells.count});

		if (has_single_rates(section))
			cell->label = elided(row->sides[0].lock, LINE_WIDTH);
		for_each(axis, &axes)
			cell->label =
				result->sections.count == 1 && result->patch.count == 0 && axis == axes.items
				? psprintf("%s=%s", (*axis)->name, axis_value(row, *axis))
				: psprintf("%s %s=%s", cell->label, (*axis)->name, axis_value(row, *axis));
		cell->key = psprintf("%s|%s|%g|%s", label, cell->label, row->workers, work);
		if (section->stress)
			cell->label = psprintf("%s*", cell->label);
	}
}

/* A control has no version, and goes into its result's first column. */
static void
add_result_cells(Sheet *sheet, const Results *results, const Result *result)
{
	Words versions = versions_of(result);
	int first_column = sheet->columns.count;

	for (int i = 0; i < Max(versions.count, 1); i++)
	{
		const char *name = candidate_name(
			results, result, &(Section){.version = versions.count ? versions.items[i] : NULL});

		if (find_word(&sheet->columns, name) >= 0)
			name = psprintf("%s (%s)", shortened(name, 14), result_letter(results, result));
		(void) list_add(&sheet->columns, name);
	}
	for_each(section, &result->sections)
		if (section->against == NULL && is_timed(section))
			add_section_cells(
				sheet, result, section,
				first_column +
					(section->version ? Max(find_word(&versions, section->version), 0) : 0));
}

static int
compare_lines(const Cell *a, const Cell *b)
{
	int keys = strcmp(a->key, b->key);

	return keys ? keys : a->repeat - b->repeat;
}

static int
by_line(const void *left, const void *right)
{
	const Cell *a = left;
	const Cell *b = right;

	if (compare_lines(a, b) != 0)
		return compare_lines(a, b);
	return a->column != b->column ? a->column - b->column : a->order - b->order;
}

static int
by_first_mention(const void *left, const void *right)
{
	const Cell *a = left;
	const Cell *b = right;

	return a->line_order != b->line_order ? a->line_order - b->line_order : a->column - b->column;
}

static void
arrange(Cells *cells)
{
	Cell *all = cells->items;

	list_sort(cells, by_line);
	for (int i = 1; i < cells->count; i++)
		if (all[i].column == all[i - 1].column && strcmp(all[i].key, all[i - 1].key) == 0)
			all[i].repeat = all[i - 1].repeat + 1;
	list_sort(cells, by_line);
	for (int i = 0; i < cells->count; i++)
		all[i].line_order = i > 0 && compare_lines(&all[i], &all[i - 1]) == 0
			? all[i - 1].line_order
			: all[i].order;
	list_sort(cells, by_first_mention);
}

static void
add_keys(Table *table, const Sheet *sheet, const Cell *cell)
{
	new_table_row(table);
	add_cell(table, cell->repeat ? psprintf("%s #%d", cell->label, cell->repeat + 1) : cell->label);
	add_cell(table, psprintf("%.9g", cell->row->workers));
	if (sheet->rate_heading != NULL)
		add_cell(table, as_count(cell->row->sides[0].figures.ops_per_sec));
}

static Table
table_of_one_column(const Sheet *sheet, int widest_name)
{
	Table table = {.named = true, .key_columns = 2, .widest_name = widest_name};

	add_table_row(&table, "row", sheet->count_heading);
	if (sheet->rate_heading != NULL)
		add_cell(&table, sheet->rate_heading);
	add_cells(&table, 3, (const char *[]){"change", "interval", "verdict"});
	for_each(cell, &sheet->cells)
	{
		const ResultRow *row = cell->row;

		add_keys(&table, sheet, cell);
		if (has_verdicts(cell->section))
			add_cells(&table, 3,
					  (const char *[]){as_change(row->change_pct), change_interval(row),
									   verdict_names[row->verdict]});
	}
	return table;
}

/* A row stays on one line with its verdict.  To fit, a heading is shortened, then the rate goes, and then the labels. */
static void
put_one_column(StringInfo out, Sheet *sheet)
{
	Table table = table_of_one_column(sheet, 0);

	for (int attempt = 0; table_width(&table) > LINE_WIDTH && attempt < LINE_WIDTH / 3; attempt++)
	{
		sheet->count_heading = "n";
		sheet->rate_heading = attempt == 0 ? sheet->rate_heading : NULL;
		table = table_of_one_column(sheet, attempt < 2 ? 0 : WIDEST_NAME - attempt);
	}
	put_table(out, &table);
}

/* An interval's arms differ a little.  Their mean is given, unless that would seem to deny the verdict. */
static const char *
timing_cell(const Cell *cell)
{
	const ResultRow *row = cell->row;
	const Figures *figures = &row->sides[0].figures;
	bool differs = row->verdict == VERDICT_FASTER || row->verdict == VERDICT_SLOWER;
	double half_width = (row->high_pct - row->low_pct) / 2;
	double arm = differs ? fmin(half_width, fabs(row->change_pct)) : half_width;
	int decimals = fabs(row->change_pct) < 99.95 && arm < 9.95;

	if (!has_verdicts(cell->section))
		return psprintf(
			"%s/s%s", as_count(figures->ops_per_sec),
			isfinite(figures->high)
				? psprintf(" +-%.0f%%", ceil(100 * (figures->high / figures->ops_per_sec - 1)))
				: "");
	if (!(arm < 1e4 && fabs(row->change_pct) < 1e5))
		return psprintf("%s %s", as_change(row->change_pct),
						row->verdict == VERDICT_UNDECIDED ? "?" : verdict_names[row->verdict]);
	return psprintf("%+.*f+-%.*f %6s", decimals, row->change_pct, decimals, arm,
					row->verdict == VERDICT_UNDECIDED ? "?" : verdict_names[row->verdict]);
}

static void
put_columns(StringInfo out, const Sheet *sheet)
{
	const Cell *end = sheet->cells.items + sheet->cells.count;
	Table table = {.named = true, .key_columns = 2};

	add_table_row(&table, "row", "n");
	if (sheet->rate_heading != NULL)
		add_cell(&table, sheet->rate_heading);
	add_cells(&table, sheet->columns.count, sheet->columns.items);
	for (const Cell *cell = sheet->cells.items; cell < end;)
	{
		const Cell *first = cell;

		add_keys(&table, sheet, first);
		for (int column = 0; column < sheet->columns.count; column++)
		{
			bool has_cell =
				cell < end && cell->line_order == first->line_order && cell->column == column;

			add_cell(&table, has_cell ? timing_cell(cell) : "-");
			cell += has_cell;
		}
	}
	put_table(out, &table);
}

void
put_sheet(StringInfo out, const Results *results, Shown *shown)
{
	Sheet sheet = {0};

	for_each(result, results)
		if (result->sections.count > 0)
			add_result_cells(&sheet, results, result);
	if (sheet.cells.count == 0)
		return;
	arrange(&sheet.cells);
	shown->columns = sheet.columns.count > 1 || has_single_rates(sheet.cells.items[0].section);
	if (!shown->columns || (results->count == 1 && has_verdicts(sheet.cells.items[0].section)))
		sheet.rate_heading = "base/s";
	end_line(out);
	if (shown->columns)
		put_columns(out, &sheet);
	else
		put_one_column(out, &sheet);
	shown->n = shown->columns || strcmp(sheet.count_heading, "n") == 0;
	for_each(cell, &sheet.cells)
		shown->stresses |= cell->section->stress;
}
