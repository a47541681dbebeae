/*
 * section_text.c
 *	  One section of a text report: a question, its workload and its tables.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/values.h"
#include "report/table.h"
#include "report/text_parts.h"

/* Advice to run more instances than this, or for longer, helps nobody. */
#define MOST_ADVISED_INSTANCES 32
#define LONGEST_ADVISED_SECONDS (24 * 3600.0)

/* The section that is being put, and what its tables share. */
typedef struct View
{
	StringInfo out;
	const Result *result;
	const Section *section;
	Axes axes;
	Facts *notes;
} View;

/* The cells that say which row it is; with no row, their headings. */
static void
begin_row(Table *table, const View *view, const ResultRow *row)
{
	StringInfo values = makeStringInfo();

	table->key_columns = 1 + !has_verdicts(view->section) + (view->axes.count > 0);
	new_table_row(table);
	if (!has_verdicts(view->section))
		add_cell(table, row ? row->sides[0].lock : "lock");
	for_each(axis, &view->axes)
		appendStringInfo(values, "%s%s", values->len > 0 ? "/" : "",
						 row ? axis_value(row, *axis) : (*axis)->name);
	if (view->axes.count > 0)
		add_cell(table, values->data);
	add_cell(table, row ? psprintf("%.9g", row->workers) : count_heading(view->section));
	pg_free(values->data);
}

static bool
any_row_has(const Section *section, const Figure *figure)
{
	for_each(row, &section->rows)
		for (int side = 0; side < 2; side++)
			if (!isnan(figure_value(&row->sides[side].figures, figure)))
				return true;
	return false;
}

/* A table of the figures that belong in that place, if any row has one. */
static void
put_figures(const View *view, int place)
{
	bool first_table = place == IN_RUN || place == IN_SWEEP;
	LIST_OF(const Figure *) columns = {0};
	Table table = {0};

	for (const Figure *figure = figure_list; figure->name; figure++)
		if ((figure->places & place) && (first_table || any_row_has(view->section, figure)))
			(void) list_add(&columns, figure);
	if (columns.count == 0)
		return;

	begin_row(&table, view, NULL);
	for_each(figure, &columns)
		add_cell(&table, (*figure)->heading);
	if (first_table)
		add_cell(&table, "notes");
	for_each(row, &view->section->rows)
	{
		begin_row(&table, view, row);
		for_each(figure, &columns)
			add_cell(&table,
					 has_verdicts(view->section) ? psprintf("%s -> %s", as_figure(row, 0, *figure),
															as_figure(row, 1, *figure))
												 : as_figure(row, 0, *figure));
		if (first_table)
			add_cell(&table, note_marks(view->notes, view->result, row));
	}
	if (!first_table)
		end_line(view->out);
	put_table(view->out, &table);
}

static void
put_verdicts(const View *view)
{
	Table table = {0};

	for (int i = -1; i < view->section->rows.count; i++)
	{
		const ResultRow *row = i >= 0 ? &view->section->rows.items[i] : NULL;

		begin_row(&table, view, row);
		add_cell(&table, row ? as_count(row->sides[0].figures.ops_per_sec) : "baseline/s");
		add_cell(&table, row ? as_count(row->sides[1].figures.ops_per_sec) : "candidate/s");
		add_cell(&table, row ? as_change(row->change_pct) : "change");
		add_cell(&table, row ? change_interval(row) : "interval");
		add_cell(&table, row ? verdict_names[row->verdict] : "verdict");
		add_cell(&table, row ? note_marks(view->notes, view->result, row) : "notes");
	}
	put_table(view->out, &table);
}

static const char *
what_would_decide(const ResultRow *row)
{
	if (row->seconds_needed <= LONGEST_ADVISED_SECONDS)
		return psprintf("; about %s may decide it", format_duration(row->seconds_needed));
	if (isnan(row->seconds_needed) && row->pairs_needed <= MOST_ADVISED_INSTANCES)
		return psprintf("; about %.0f instances may decide it", row->pairs_needed);
	return "";
}

static void
put_undecided(const View *view)
{
	for_each(row, &view->section->rows)
		if (row->verdict == VERDICT_UNDECIDED)
			put_wrapped(view->out, "  ",
						psprintf("At %s: %s%s.", row_place(view->section, &view->axes, row),
								 what_is_ruled_out(row), what_would_decide(row)));
}

static void
put_heading(const View *view, const char *origin)
{
	const char *subject = section_subject(view->section);
	const char *title = printable(view->section->title);
	const char *workload = workload_phrase(view->section, &view->axes);
	const ResultSide *sides = view->section->rows.items[0].sides;
	const char *lead = "; each row has its own";

	end_line(view->out);
	put_wrapped(view->out, origin,
				view->section->type != SECTION_COMPARE ? title
					: *title == '\0'				   ? subject
													   : psprintf("%s (%s)", title, subject));
	for_each(axis, &view->axes)
	{
		workload = psprintf("%s%s %s", workload, lead, (*axis)->name);
		lead = " /";
	}
	if (!isnan(sides[0].figures.lock_node))
		workload =
			psprintf("%s; the lock is on NUMA node %.9g", workload, sides[0].figures.lock_node);
	if (fabs(sides[1].figures.lock_node - sides[0].figures.lock_node) > 0)
		workload = psprintf("%s -> %.9g", workload, sides[1].figures.lock_node);
	if (*workload != '\0')
		put_wrapped(view->out, "  workload: ", workload);
}

/* What a section has beyond its rates and verdicts. */
static void
put_details(const View *view)
{
	const Result *result = view->result;
	const Workload *workload = view->section->rows.items[0].sides[0].workload;

	if (!has_verdicts(view->section))
		put_figures(view, IN_WAITS);

	/* A lock can win by burning CPU or starving someone, but a survey must stay short. */
	else if (result->sections.count == 1 || (result->patch.count > 0 && !view->section->control) ||
			 (workload != NULL && workload->sample_waits))
	{
		put_figures(view, IN_COSTS);
		put_figures(view, IN_TAILS);
		put_figures(view, IN_PGBENCH);
	}
	put_shares(view->out, view->section);
}

void
put_section(StringInfo out, const Result *result, const Section *section, Facts *notes)
{
	View view = {out, result, section, section_axes(section), notes};

	put_heading(&view, "");
	if (has_verdicts(section))
	{
		put_verdicts(&view);
		put_undecided(&view);
	}
	else
		put_figures(&view, section->type == SECTION_RUN ? IN_RUN : IN_SWEEP);
	put_details(&view);
}

/* For a report that has shown the rates elsewhere.  Puts nothing if there are no details. */
void
put_section_details(StringInfo out, const char *lead, const Result *result, const Section *section)
{
	View view = {out, result, section, section_axes(section), NULL};
	int start = out->len;
	int after_heading;

	put_heading(&view, lead);
	after_heading = out->len;
	put_details(&view);
	if (out->len == after_heading)
		out->data[out->len = start] = '\0';
}
