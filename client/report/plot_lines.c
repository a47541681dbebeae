/*
 * plot_lines.c
 *	  The panels with a line for each lock: throughput, timed or simulated, and waits.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/plot_parts.h"
#include "report/text_parts.h"

/* More lines than this in one panel cannot be told apart. */
#define SERIES_PER_PANEL 8
#define MOST_SERIES 32
#define MOST_TICS 32
#define PANEL_HEIGHT 340

/* Okabe and Ito's colours, which people with colour blindness can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
									  "#e69f00", "#56b4e9", "#000000", "#999999"};

typedef struct Dot
{
	const ResultRow *row;
	const Figures *figures;
} Dot;

typedef LIST_OF(Dot) Dots;

typedef struct Series
{
	Words names;
	Dots points[MOST_SERIES]; /* by workers */
	const char *count_heading;
	const Section *first_section;
} Series;

static int
by_workers(const void *left, const void *right)
{
	double a = ((const Dot *) left)->row->workers;
	double b = ((const Dot *) right)->row->workers;

	return (a > b) - (a < b);
}

static void
add_dot(Series *series, const char *name, const ResultRow *row, int side)
{
	int number = series->names.count < MOST_SERIES ? intern_word(&series->names, name)
												   : find_word(&series->names, name);

	if (number >= 0)
		(void) list_add(&series->points[number], (Dot){row, &row->sides[side].figures});
}

static Series
gather_series(const Results *results, bool with_waits)
{
	Series series = {0};

	for_each(result, results)
	{
		const char *origin = result_origin(results, result);

		for_each(section, &result->sections)
		{
			series.count_heading = count_heading(section);
			if (series.first_section == NULL)
				series.first_section = section;
			for_each(row, &section->rows)
				for (int side = 0; side <= has_verdicts(section); side++)
					if (!with_waits || isfinite(row->sides[side].figures.wait_max_ns))
						add_dot(&series,
								psprintf("%s%s%s", origin,
										 !has_verdicts(section) ? ""
											 : side				? "candidate "
																: "baseline ",
										 elided(row->sides[side].lock, 34)),
								row, side);
		}
	}
	for (int i = 0; i < series.names.count; i++)
		list_sort(&series.points[i], by_workers);
	return series;
}

/* With "bands", each series has a shaded interval too. */
static void
put_plot_command(StringInfo out, const Words *names, bool bands)
{
	appendStringInfoString(out, "set grid lc '#cccccc'\n");
	for (int i = 0; i < names->count; i++)
	{
		const char *colour = colours[i % lengthof(colours)];

		appendStringInfoString(out, i == 0 ? "plot " : ", ");
		if (bands)
			appendStringInfo(
				out,
				"$series%d using 1:3:4 with filledcurves fc '%s' fs transparent solid 0.2 noborder notitle, ",
				i, colour);
		appendStringInfo(out,
						 "$series%d using 1:2 with linespoints lc '%s' lw 2 pt %d ps 0.6 title %s",
						 i, colour, 5 + 2 * (i % 5), quoted(names->items[i]));
	}
	appendStringInfoChar(out, '\n');
}

static double
finite_or(double value, double otherwise)
{
	return isfinite(value) ? value : otherwise;
}

/* The rates of different paths lie orders of magnitude apart, so those get a logarithmic axis. */
static Panel
draw_throughput(const Series *series, int first, const Section *first_section)
{
	Words names = {Min(series->names.count - first, SERIES_PER_PANEL), series->names.items + first};
	StringInfo out = makeStringInfo();
	Words tics = {0};
	double most = 1;

	for (int i = 0; i < names.count; i++)
	{
		appendStringInfo(out, "$series%d << END\n", i);
		for_each(point, &series->points[first + i])
		{
			double rate = point->figures->ops_per_sec;

			appendStringInfo(out, "%g %g %g %g\n", point->row->workers, rate,
							 finite_or(point->figures->low, rate),
							 finite_or(point->figures->high, rate));
			most = fmax(most, point->row->workers);
			if (tics.count < MOST_TICS)
				intern_word(&tics, psprintf("%g", point->row->workers));
		}
		appendStringInfoString(out, "END\n");
	}
	appendStringInfo(
		out,
		"set xlabel '%s'\nset ylabel '%s per second'\nset logscale x 2\nset format y '%%.1s%%c'\n%s\n"
		"set xrange [0.9:%g]\nset offsets 0, 0, graph 0.05, 0\nset xtics (",
		series->count_heading,
		first_section->type == SECTION_PGBENCH ? "transactions" : "operations",
		first_section->stands_for != NULL && !has_verdicts(first_section) ? "set logscale y"
																		  : "set yrange [0:*]",
		most * 1.1);
	for (int i = 0; i < tics.count; i++)
		appendStringInfo(out, "'%s' %s%s", tics.items[i], tics.items[i],
						 i + 1 < tics.count ? ", " : ")\n");
	put_plot_command(out, &names, true);
	return (Panel){"throughput", PANEL_HEIGHT, out->data};
}

void
add_throughput_panels(Panels *panels, const Results *results)
{
	Series series = gather_series(results, false);

	for (int first = 0; first < series.names.count; first += SERIES_PER_PANEL)
		(void) list_add(panels, draw_throughput(&series, first, series.first_section));
}

static void
put_simulated_band(StringInfo out, int number, const Section *section, int side)
{
	appendStringInfo(out, "$series%d << END\n", number);
	for_each(row, &section->rows)
	{
		double low = finite_or(row->sides[side].figures.simulated_low_ops, 0);
		double high = finite_or(row->sides[side].figures.simulated_high_ops, 0);

		appendStringInfo(out, "%g %g %g %g\n", row->workers, (low + high) / 2, low, high);
	}
	appendStringInfoString(out, "END\n");
}

/* A band spans the runs.  The key names what limits each side on the largest machine. */
static Panel
draw_simulation(const Result *result, const Section *section)
{
	const ResultRow *largest = &section->rows.items[section->rows.count - 1];
	int sides = isnan(largest->sides[1].figures.simulated_low_ops) ? 1 : 2;
	StringInfo out = makeStringInfo();
	Words names = {0};

	for (int side = 0; side < sides; side++)
	{
		const Spot *spot = bottleneck_of(section, largest, side);

		put_simulated_band(out, side, section, side);
		(void) list_add(&names,
						psprintf("%sat %.0f CPUs, %s",
								 sides == 1		 ? ""
									 : side == 0 ? "base: "
												 : "patch: ",
								 largest->workers,
								 spot != NULL ? psprintf("%.0f%% of the time goes to %s",
														 spot->time_pct, spot_place(spot))
											  : "nothing limits it"));
	}
	appendStringInfo(
		out,
		"set xlabel 'simulated CPUs'\nset ylabel 'operations per second'\nset format y '%%.1s%%c'\n"
		"set key below left vertical height 1.5\nset yrange [0:*]\nset xrange [0:%g]\nset offsets 0, 0, graph 0.05, 0\n",
		1.03 * largest->workers);
	put_plot_command(out, &names, true);
	return (Panel){psprintf("%s, simulated: the band spans the machine models",
							counted_label(result, section)),
				   PANEL_HEIGHT, out->data};
}

void
add_simulation_panels(Panels *panels, const Results *results)
{
	for_each(result, results)
		for_each(section, &result->sections)
			if (section->type == SECTION_SIMULATED && panels->count < MOST_SERIES)
				(void) list_add(panels, draw_simulation(result, section));
}

/* Each lock is drawn at the most workers for which it has waits. */
void
add_waits_panel(Panels *panels, const Results *results)
{
	Series series = gather_series(results, true);
	StringInfo out = makeStringInfo();
	bool cut = false;

	if (series.names.count == 0)
		return;
	for (int i = 0; i < series.names.count; i++)
	{
		const Dot *last = &series.points[i].items[series.points[i].count - 1];
		const double waits[] = {last->figures->wait_p50_ns, last->figures->wait_p99_ns,
								last->figures->wait_p999_ns, last->figures->wait_max_ns};

		appendStringInfo(out, "$series%d << END\n", i);
		for (size_t x = 0; x < lengthof(waits); x++)
			if (isfinite(waits[x]))
				appendStringInfo(out, "%zu %g\n", x, fmax(waits[x], 1) / NANOS_PER_SEC);
		appendStringInfoString(out, "END\n");
		series.names.items[i] =
			psprintf("%s, %g workers", series.names.items[i], last->row->workers);
		cut |= row_warns(last->row, WARN_waits_cut);
	}
	appendStringInfo(
		out,
		"set ylabel 'wait'\nset logscale y\nset format y '%%.0s %%cs'\nset xrange [-0.2:3.2]\n"
		"set xtics ('p50' 0, 'p99' 1, 'p99.9' 2, 'worst%s' 3)\n",
		cut ? ", at least" : "");
	put_plot_command(out, &series.names, false);
	(void) list_add(panels, (Panel){"waits", PANEL_HEIGHT, out->data});
}
