/*
 * section_text.c
 *	  The tables of runs and sweeps, and the details of one section of any kind.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/table.h"
#include "report/text_parts.h"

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
		add_cell(table, row ? elided(row->sides[0].lock, 2 * LINE_WIDTH) : "lock");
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

/*
 * A table of the figures that belong in those places, if any row has one.  They have
 * no intervals, so each side of a comparison gets a line of its own.
 */
static void
put_figures(const View *view, int places)
{
	bool first_table = places == IN_RUN || places == IN_SWEEP;
	bool two_sides = has_verdicts(view->section);
	LIST_OF(const Figure *) columns = {0};
	Table table = {0};

	for (const Figure *figure = figure_list; figure->name; figure++)
		if ((figure->places & places) && (first_table || any_row_has(view->section, figure)))
			(void) list_add(&columns, figure);
	if (columns.count == 0)
		return;

	for (int i = -1; i < view->section->rows.count * (1 + two_sides); i++)
	{
		const ResultRow *row = i >= 0 ? &view->section->rows.items[i / (1 + two_sides)] : NULL;
		int side = two_sides && i % 2 == 1;

		begin_row(&table, view, row);
		table.key_columns += two_sides;
		if (two_sides)
			add_cell(&table, row == NULL ? "not compared" : side == 0 ? "baseline" : "candidate");
		for_each(figure, &columns)
			add_cell(&table, row ? as_figure(row, side, *figure) : (*figure)->heading);
		if (first_table && view->notes != NULL)
			add_cell(&table, row ? note_marks(view->notes, view->result, row) : "notes");
	}
	if (!first_table)
		end_line(view->out);
	put_table(view->out, &table);
}

static void
put_costs(const View *view)
{
	Table table = {0};

	begin_row(&table, view, NULL);
	add_cells(&table, 4, (const char *[]){"cost", "baseline", "candidate", "interval"});
	for_each(row, &view->section->rows)
	{
		for (CostKind cost = 0; cost < COST_COUNT; cost++)
		{
			if (isnan(row->costs[cost].low_pct))
				continue;
			begin_row(&table, view, row);
			add_cells(&table, 4,
					  (const char *[]){cost_name(row, cost), as_time(cost_figure(row, 0, cost)),
									   as_time(cost_figure(row, 1, cost)),
									   change_interval(&row->costs[cost])});
		}
	}
	if (table.rows.count == 1)
		return;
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

static void
put_undecided(const View *view)
{
	for_each(row, &view->section->rows)
		if (row->verdict == VERDICT_UNDECIDED)
			put_wrapped(view->out, "  ",
						psprintf("At %s: %s; %s.", row_place(view->section, &view->axes, row),
								 what_is_ruled_out(row), what_would_decide(view->section, row)));
}

static void
put_heading(const View *view, const char *origin)
{
	const char *subject = section_subject(view->section);
	const char *title = printable(view->section->title);
	const char *workload = workload_phrase(view->section, &view->axes);
	const ResultSide *sides = view->section->rows.items[0].sides;
	const char *lead = "; each row has its own";

	if (view->section->name != NULL)
		title = psprintf("%s: %s", printable(view->section->name), title);
	if (view->section->version != NULL)
		title = psprintf("%s; %s against %s", title, view->section->version,
						 view->section->against ? view->section->against : "the base");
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

/* The rates of paths, which may each have a section, in one table. */
static void
put_path_rates(StringInfo out, const Result *result)
{
	Table table = {.named = true, .key_columns = 2};

	add_table_row(&table, "path", "n", "ops/s", "+-", "p50", "p99", "main wait");
	for_each(section, &result->sections)
	{
		for_each(row, &section->rows)
		{
			const Figures *figures = &row->sides[0].figures;
			double arm_pct = 100 * (figures->high / figures->ops_per_sec - 1);

			add_table_row(
				&table, elided(section->name ? section->name : row->sides[0].lock, 2 * LINE_WIDTH),
				psprintf("%.9g", row->workers), as_count(figures->ops_per_sec),
				arm_pct < 1000 ? psprintf("%.0f%%", ceil(arm_pct)) : "-",
				as_time(figures->latency_p50_ns), as_time(figures->latency_p99_ns),
				main_wait(&row->sides[0].wait_events));
		}
	}
	put_table(out, &table);
}

/* The short report's table for a run or a sweep. */
void
put_rates(StringInfo out, const Result *result)
{
	const Section *first = &result->sections.items[0];
	View view = {out, result, first, section_axes(first), NULL};
	bool has_paths = result->sections.count > 1;

	for_each(row, &first->rows)
		has_paths |= !isnan(row->sides[0].figures.latency_p50_ns);
	if (has_paths)
		put_path_rates(out, result);
	else
		put_figures(&view, first->type == SECTION_RUN ? IN_RUN : IN_SWEEP);

	/* Only a workload that asks for all waits to be timed has a worst one. */
	if (!has_paths &&
		(first->type == SECTION_RUN ||
		 (first->rows.items[0].sides[0].workload &&
		  first->rows.items[0].sides[0].workload->sample_waits)))
		put_figures(&view, IN_WAITS);
}

void
put_section(StringInfo out, const char *lead, const Result *result, const Section *section,
			Facts *notes)
{
	View view = {out, result, section, section_axes(section), notes};

	put_heading(&view, lead);
	if (section->pgbench_script != NULL)
		put_script(out, "  script: ", section->pgbench_script, 200);
	if (has_verdicts(section))
	{
		put_verdicts(&view);
		put_undecided(&view);
		put_costs(&view);
		put_figures(&view, IN_COSTS | IN_TAILS | IN_LATENCIES);
	}
	else if (section->type == SECTION_SIMULATED)
		put_simulation_details(out, section);
	else if (has_single_rates(section))
	{
		put_figures(&view, section->type == SECTION_RUN ? IN_RUN : IN_SWEEP);
		put_figures(&view, IN_WAITS | IN_LATENCIES);
	}
	put_count_details(out, section);
	put_shares_of_each_side(out, section);
}
