/*
 * side_by_side.c
 *	  Several results in one table, a column each.  They were measured apart, so
 *	  no figure here is worked out across columns.
 *
 * Rows are matched by sorting, so that the time stays in proportion to their
 * number.  Tables and lines then appear in the order of their first mention.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/hashfn.h"

#include "report/reports.h"
#include "report/table.h"
#include "report/text_parts.h"

typedef struct Cell
{
	const char *table; /* its title */
	const char *line;
	int repeat; /* a count that was measured twice gets a second line */
	int column;
	int order;
	int table_order; /* the least "order" in its table, and in its line */
	int line_order;
	const char *figure;
	const char *interval; /* NULL if it has none */
} Cell;

typedef LIST_OF(Cell) Cells;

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
add_cells(Cells *cells, int column, const Result *result, Facts *notes)
{
	const char *options = options_that_matter(result);

	for_each(section, &result->sections)
	{
		Axes axes = section_axes(section);
		const char *workload = workload_phrase(section, &axes);

		/* Sections share a table only if they measured the same thing. */
		const char *title = psprintf("%s:%s%s%s", section_subject(section), *workload ? " " : "",
									 workload, options);

		for_each(row, &section->rows)
		{
			const Figures *figures = &row->sides[0].figures;
			const char *marks = note_marks(notes, result, row);
			Cell *cell = list_add(cells, (Cell){title, .column = column, .order = cells->count});

			marks = *marks ? psprintf(" (%s)", marks) : "";
			cell->line = psprintf(
				"%s %.9g", has_verdicts(section) ? count_heading(section) : row->sides[0].lock,
				row->workers);
			for_each(axis, &axes)
				cell->line =
					psprintf("%s %s=%s", cell->line, (*axis)->name, axis_value(row, *axis));
			if (has_verdicts(section))
			{
				cell->figure = psprintf("%s %s%s", as_change(row->change_pct),
										verdict_names[row->verdict], marks);
				cell->interval = change_interval(row);
				continue;
			}
			cell->figure = psprintf("%s/s%s", as_count(figures->ops_per_sec), marks);
			if (!isnan(figures->low))
				cell->interval =
					psprintf("%s..%s", as_count(figures->low), as_count(figures->high));
		}
	}
}

static int
compare_lines(const Cell *a, const Cell *b)
{
	int tables = strcmp(a->table, b->table);
	int lines = strcmp(a->line, b->line);

	return tables ? tables : lines ? lines : a->repeat - b->repeat;
}

static int
by_line(const void *left, const void *right)
{
	int lines = compare_lines(left, right);

	return lines ? lines : ((const Cell *) left)->order - ((const Cell *) right)->order;
}

static int
by_first_mention(const void *left, const void *right)
{
	const Cell *a = left;
	const Cell *b = right;

	if (a->table_order != b->table_order)
		return a->table_order - b->table_order;
	return a->line_order != b->line_order ? a->line_order - b->line_order : a->column - b->column;
}

static void
arrange(Cells *cells)
{
	Cell *all = cells->items;

	list_sort(cells, by_line);
	for (int i = 1; i < cells->count; i++)
		if (all[i].column == all[i - 1].column && strcmp(all[i].line, all[i - 1].line) == 0 &&
			strcmp(all[i].table, all[i - 1].table) == 0)
			all[i].repeat = all[i - 1].repeat + 1;

	list_sort(cells, by_line);
	for (int first = 0, end; first < cells->count; first = end)
	{
		int least = all[first].order;

		for (end = first; end < cells->count && strcmp(all[end].table, all[first].table) == 0;
			 end++)
		{
			bool same_line = end > first && compare_lines(&all[end], &all[end - 1]) == 0;

			all[end].line_order = same_line ? all[end - 1].line_order : all[end].order;
			least = Min(least, all[end].order);
		}
		for (int i = first; i < end; i++)
			all[i].table_order = least;
	}
	list_sort(cells, by_first_mention);
}

/* Adds the line of the cells from "first" on, and its intervals.  Returns the next cell. */
static const Cell *
add_line(Table *table, const Cell *first, const Cell *end, int columns)
{
	const Cell *cell = first;

	for (int intervals = 0; intervals <= (first->interval != NULL); intervals++)
	{
		new_table_row(table);
		add_cell(table,
				 intervals ? ""
						   : psprintf("%s%s", first->line,
									  first->repeat ? psprintf(" #%d", first->repeat + 1) : ""));
		cell = first;
		for (int column = 0; column < columns; column++)
		{
			if (cell == end || cell->line_order != first->line_order || cell->column != column)
				add_cell(table, intervals ? "" : "-");
			else
				add_cell(table, intervals ? (cell++)->interval : (cell++)->figure);
		}
	}
	return cell;
}

static void
put_tables(StringInfo out, const Cells *cells, const Results *results)
{
	const Cell *end = cells->items + cells->count;

	for (const Cell *cell = cells->items; cell < end;)
	{
		const Cell *first = cell;
		Table table = {.key_columns = 1};

		new_table_row(&table);
		add_cell(&table, "");
		for_each(result, results)
			add_cell(&table, result_letter(results, result));
		while (cell < end && cell->table_order == first->table_order)
			cell = add_line(&table, cell, end, results->count);
		end_line(out);
		put_wrapped(out, "", first->table);
		put_table(out, &table);
	}
}

void
write_side_by_side(StringInfo out, const Results *results)
{
	Environments environments = {0};
	Cells cells = {0};
	Facts notes = {0};

	appendStringInfoString(out, "spinbench results side by side\n");
	for_each(result, results)
	{
		const char *name = result_letter(results, result);

		put_wrapped(out, psprintf("  %s: ", name),
					psprintf("%s, %s%s", *printable(result->label) ? result->label : "no label",
							 printable(result->started), result->complete ? "" : ", INCOMPLETE"));
		for_each(fact, &result->patch)
			put_wrapped(out, psprintf("     %s: ", fact->name), fact->value);
		put_command(out, &result->command);
		add_environment(&environments, name, &result->environment);
		add_environment(&environments, psprintf("%s's candidate", name),
						&result->candidate_environment);
		add_cells(&cells, (int) (result - results->items), result, &notes);
	}
	put_environments(out, &environments);
	arrange(&cells);
	put_tables(out, &cells, results);
	for_each(result, results)
		for_each(section, &result->sections)
			put_section_details(out, psprintf("%s: ", result_letter(results, result)), result,
								section);
	end_line(out);
	put_wrapped(
		out, "",
		"The columns were measured apart and are not paired: a verdict holds within its column, by the margin and confidence of its command, and a difference between columns has no interval.");
	put_notes(out, &notes);
}
