/*
 * counts_text.c
 *	  What the tracer has counted, as tables.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/table.h"
#include "report/text_parts.h"

#define LEAST_SHOWN 0.4

/* The short report has the counts of so many rows of a patch. */
#define MOST_CHANGED_ROWS 3

static bool
is_counted(const Section *section)
{
	return !isnan(counts_of(section, 0)->instructions) && section->against == NULL;
}

/* 0 unless it differs.  A count that is next to nothing changes little, even if it doubles. */
double
size_of_count_change(const Section *section, const Figure *count)
{
	double before = figure_value(counts_of(section, 0), count);
	double after = figure_value(counts_of(section, 1), count);

	if (!count_differs(counts_of(section, 0), counts_of(section, 1), count))
		return 0;
	return fabs(after - before) / (fmax(after, before) + 1);
}

static double
largest_change_in(const Section *section)
{
	double largest = 0;

	for_each_count(count)
		largest = fmax(largest, size_of_count_change(section, count));
	return largest;
}

static bool
have_same_counts(const Section *one, const Section *other)
{
	for_each_count(count)
		for (int side = 0; side < 2; side++)
			if (fabs(figure_value(counts_of(one, side), count) -
					 figure_value(counts_of(other, side), count)) > 0)
				return false;
	return true;
}

/* The rows of a lock differ mostly in what is not counted, so the first of those that count one operation stands for all. */
Sections
counted_sections(const Result *result)
{
	Sections sections = {0};

	for_each(section, &result->sections)
	{
		bool is_new = is_counted(section) && sections.count < MOST_COUNTED_SECTIONS;

		for_each(earlier, &sections)
			is_new &= section->type == SECTION_COUNTS ||
				!same_text((*earlier)->rows.items->sides[1].lock,
						   section->rows.items->sides[1].lock) ||
				!same_text((*earlier)->rows.items->sides[0].lock,
						   section->rows.items->sides[0].lock) ||
				!same_text((*earlier)->version, section->version) ||
				!same_text((*earlier)->cpu, section->cpu) || !have_same_counts(*earlier, section);
		if (is_new)
			(void) list_add(&sections, section);
	}
	return sections;
}

static int
largest_change_first(const void *left, const void *right)
{
	const Section *one = *(const Section *const *) left;
	const Section *other = *(const Section *const *) right;
	double order = largest_change_in(other) - largest_change_in(one);

	return order != 0 ? (order > 0 ? 1 : -1) : one < other ? -1 : 1;
}

/* Those that change most come first. */
Sections
sections_with_changed_counts(const Result *result)
{
	Sections all = counted_sections(result);
	Sections changed = {0};

	for_each(section, &all)
		if (largest_change_in(*section) > 0)
			(void) list_add(&changed, *section);
	list_sort(&changed, largest_change_first);
	return changed;
}

const char *
counted_label(const Result *result, const Section *section)
{
	const char *label = section_label(result, section);

	if (section->version != NULL)
		label = psprintf("%s with %s", label, elided(section->version, 20));
	return section->cpu != NULL ? psprintf("%s on %s", label, elided(section->cpu, 20)) : label;
}

static const char *
count_cell(const Section *section, int side, const Figure *count, Shown *shown)
{
	bool varies = count_varies(counts_of(section, side), count);

	shown->varying_counts |= varies;
	return psprintf("%s%s", varies ? "~" : "",
					as_exact(figure_value(counts_of(section, side), count)));
}

/* A count that is near 0 in every row says nothing. */
static bool
is_worth_a_column(const Sections *sections, const Figure *count)
{
	for_each(section, sections)
		if (figure_value(counts_of(*section, 0), count) >= LEAST_SHOWN)
			return true;
	return false;
}

static void
fill_for_one_server(Table *table, const Result *result, const Sections *sections, Shown *shown)
{
	for_each_count(count)
		if (is_worth_a_column(sections, count))
			add_cell(table, count->heading);
	for_each(section, sections)
	{
		add_table_row(table, counted_label(result, *section));
		for_each_count(count)
			if (is_worth_a_column(sections, count))
				add_cell(table, count_cell(*section, 0, count, shown));
	}
}

/* Each count that differs gets a line.  If none of a row's does, its instructions stand for all. */
static void
fill_for_patch(Table *table, const Result *result, const Sections *sections, Shown *shown)
{
	add_cells(table, 3, (const char *[]){"", "base", "patch"});
	for_each(section, sections)
	{
		const char *label = counted_label(result, *section);

		for_each_count(count)
		{
			if (size_of_count_change(*section, count) == 0 &&
				!(is_instructions(count) && largest_change_in(*section) == 0))
				continue;
			add_table_row(table, label, psprintf("%-27s", count->meaning),
						  count_cell(*section, 0, count, shown),
						  count_cell(*section, 1, count, shown));
			label = "";
		}
	}
}

/* Beside timings, only the rows that change most are shown. */
void
put_counts_table(StringInfo out, const Result *result, const char *lead, bool full, Shown *shown)
{
	Sections sections = counted_sections(result);
	Table table = {.named = true, .key_columns = 1};

	if (is_timed(result->sections.items) && !full)
	{
		sections = sections_with_changed_counts(result);
		sections.count = Min(sections.count, MOST_CHANGED_ROWS);
	}
	if (sections.count == 0)
		return;
	add_table_row(&table, psprintf("%scounted", lead));
	if (isnan(counts_of(sections.items[0], 1)->instructions))
		fill_for_one_server(&table, result, &sections, shown);
	else
		fill_for_patch(&table, result, &sections, shown);
	end_line(out);
	put_table(out, &table);
	shown->counts = true;
}

/* For --full. */
void
put_count_details(StringInfo out, const Section *section)
{
	for (int side = 0; side < 2 && !isnan(counts_of(section, side)->instructions); side++)
	{
		const Figures *figures = counts_of(section, side);
		Words parts = {0};

		for_each_count(count)
			if (!isnan(figure_value(figures, count)))
				(void) list_add(
					&parts,
					psprintf("%s %s%s", as_exact(figure_value(figures, count)), count->name,
							 spread_of(figures, count) > 0
								 ? psprintf(" (varied by %s)", as_exact(spread_of(figures, count)))
								 : ""));
		put_wrapped(out, side == 0 ? "  baseline: " : "  candidate: ", joined(&parts, ", "));
		put_spots_of_side(out, section, side);
	}
	for_each(change, &section->count_changes)
		put_wrapped(out, "    ", *change);
	for_each(cost, &section->busy)
		put_wrapped(
			out, cost->side == 0 ? "  baseline: " : "  candidate: ",
			psprintf(
				"at a busy lock with %s waiting, a %s has %s instructions, %s atomics and %s fences",
				as_exact(cost->waiters), elided(cost->stage, 20), as_exact(cost->instructions),
				as_exact(cost->atomics), as_exact(cost->fences)));
}
