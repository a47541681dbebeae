/*
 * sheet.c
 *	  The one table of a short report: a line for each row, and a column for each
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

		if (section->type <= SECTION_SWEEP)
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
		if (section->against == NULL)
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

/*
 * Such as "826>863", or one number if they agree.  With "only_change", such as "+37".
 * A "~" marks counts that varied between batches.
 */
static const char *
count_pair(double before, double after, double spread, bool only_change)
{
	const char *mark = spread >= 0.005 && (before < 100 || spread >= 0.5) ? "~" : "";
	bool agree = isnan(after) || strcmp(as_exact(before), as_exact(after)) == 0;

	if (isnan(before))
		return "";
	if (only_change)
		return agree
			? "+0"
			: psprintf("%s%s%s", mark, after > before ? "+" : "-", as_exact(fabs(after - before)));
	return psprintf("%s%s%s%s", mark, as_exact(before), agree ? "" : ">",
					agree ? "" : as_exact(after));
}

static const char *
instructions_of(const ResultRow *row, bool only_change)
{
	const Figures *before = &row->sides[0].figures;
	const Figures *after = &row->sides[1].figures;

	return count_pair(rint(before->instructions), rint(after->instructions),
					  fmax(before->instructions_spread, after->instructions_spread), only_change);
}

static const char *
atomics_of(const ResultRow *row, bool only_change)
{
	const Figures *before = &row->sides[0].figures;
	const Figures *after = &row->sides[1].figures;

	return count_pair(before->atomics, after->atomics,
					  fmax(before->atomics_spread, after->atomics_spread), only_change);
}

bool
has_counts(const Results *results)
{
	for_each(result, results)
		for_each(section, &result->sections)
			if (!isnan(section->rows.items[0].sides[0].figures.instructions))
				return true;
	return false;
}

static void
add_keys(Table *table, const Cell *cell)
{
	new_table_row(table);
	add_cell(table, cell->repeat ? psprintf("%s #%d", cell->label, cell->repeat + 1) : cell->label);
	if (table->key_columns > 1)
		add_cell(table, psprintf("%.9g", cell->row->workers));
}

/* The ways to narrow the table, in the order in which they are tried. */
typedef enum Squeeze
{
	NO_SQUEEZE,
	SHORT_HEADINGS,
	ONLY_COUNT_CHANGES
} Squeeze;

/* With a single column, there is room for the whole interval. */
static Table
one_column_table(const Sheet *sheet, bool with_counts, Squeeze squeeze)
{
	bool timed = has_verdicts(sheet->cells.items[0].section);
	bool only_change = squeeze == ONLY_COUNT_CHANGES;
	Table table = {.named = true, .key_columns = 1 + timed};

	add_table_row(&table, "row");
	if (timed)
		add_cells(&table, 4,
				  (const char *[]){squeeze ? "n" : sheet->count_heading, "change", "interval",
								   "verdict"});
	if (with_counts)
		add_cells(&table, 2, (const char *[]){timed ? "instr." : "instructions", "atomics"});
	for_each(cell, &sheet->cells)
	{
		const ResultRow *row = cell->row;

		add_keys(&table, cell);
		if (timed && has_verdicts(cell->section))
			add_cells(&table, 3,
					  (const char *[]){as_change(row->change_pct), change_interval(row),
									   verdict_names[row->verdict]});
		if (with_counts)
			add_cells(
				&table, 2,
				(const char *[]){instructions_of(row, only_change), atomics_of(row, only_change)});
	}
	return table;
}

static void
put_one_column(StringInfo out, const Sheet *sheet, bool with_counts)
{
	Squeeze squeeze = NO_SQUEEZE;
	Table table = one_column_table(sheet, with_counts, squeeze);

	while (!table_fits(&table) && squeeze < ONLY_COUNT_CHANGES)
		table = one_column_table(sheet, with_counts, ++squeeze);
	put_table(out, &table);
}

static const char *
counts_cell(const Cell *cell)
{
	if (isnan(cell->row->sides[0].figures.instructions))
		return "-";
	return psprintf("%s, %s", instructions_of(cell->row, false), atomics_of(cell->row, false));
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

	if (cell->section->type == SECTION_COUNTS)
		return counts_cell(cell);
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

/* Whether any version changes a count in the line that begins with this cell, and no earlier line has shown it. */
static bool
has_new_counts(const Sheet *sheet, const Cell *first)
{
	const Cell *end = sheet->cells.items + sheet->cells.count;
	bool differ = false;

	for (const Cell *cell = first; cell < end && cell->line_order == first->line_order; cell++)
		differ |= strchr(counts_cell(cell), '>') != NULL;
	return differ && first->section->type != SECTION_COUNTS &&
		first->row == first->section->rows.items;
}

static void
put_columns(StringInfo out, const Sheet *sheet, bool of_counts)
{
	const Cell *end = sheet->cells.items + sheet->cells.count;
	Table table = {.named = true, .key_columns = of_counts ? 1 : 2};

	add_table_row(&table, of_counts ? "instr., atomics" : "row");
	if (!of_counts)
		add_cell(&table, "n");
	add_cells(&table, sheet->columns.count, sheet->columns.items);
	for (const Cell *cell = sheet->cells.items; cell < end;)
	{
		const Cell *first = cell;
		bool shown = !of_counts || has_new_counts(sheet, first);

		if (shown)
			add_keys(&table, first);
		for (int column = 0; column < sheet->columns.count; column++)
		{
			bool has_cell =
				cell < end && cell->line_order == first->line_order && cell->column == column;

			if (shown)
				add_cell(&table,
						 !has_cell		 ? "-"
							 : of_counts ? counts_cell(cell)
										 : timing_cell(cell));
			cell += has_cell;
		}
	}
	if (table.rows.count == 1)
		return;
	if (of_counts)
		end_line(out);
	put_table(out, &table);
}

int
put_sheet(StringInfo out, const Results *results)
{
	Sheet sheet = {0};
	int lines = 0;

	for_each(result, results)
		if (result->sections.count > 0)
			add_result_cells(&sheet, results, result);
	if (sheet.cells.count == 0)
		return 0;
	arrange(&sheet.cells);
	if (sheet.columns.count == 1 && sheet.cells.items[0].section->type > SECTION_SWEEP)
		put_one_column(out, &sheet, has_counts(results));
	else
	{
		put_columns(out, &sheet, false);
		put_columns(out, &sheet, true);
	}
	for (int i = 0; i < sheet.cells.count; i++)
		lines += i == 0 || sheet.cells.items[i].line_order != sheet.cells.items[i - 1].line_order;
	return lines;
}
