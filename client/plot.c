/*
 * plot.c
 *	  A gnuplot script that draws results as SVG on standard output: panels for
 *	  throughput, change and waits, as far as there is data for them.
 */
#include "postgres_fe.h"

#include <math.h>

#include "layout.h"
#include "phrases.h"
#include "reports.h"
#include "result.h"

/* More lines than this cannot be told apart. */
#define MOST_SERIES 16

#define WIDTH 860
#define PANEL_HEIGHT 340
#define CHANGE_ROW_HEIGHT 22

/* Okabe and Ito's colours, which people with colour blindness can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
									  "#e69f00", "#56b4e9", "#000000", "#999999"};

/* Each is an object of name: array of data lines. */
typedef struct Panels
{
	Json *throughput;
	Json *waits;
	Json *changes; /* an array of objects with the same two parts */
	Json *counts; /* worker counts seen */
	const char *count_heading;
	double margin; /* the narrowest */
	bool incomplete;
} Panels;

/* gnuplot expands nothing in single quotes; the space guards a last backslash. */
static const char *
quoted(const char *text)
{
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoChar(&out, '\'');
	for (text = printable(text); *text != '\0'; text++)
	{
		if (*text == '\'')
			appendStringInfoChar(&out, '\'');
		appendStringInfoChar(&out, *text);
	}
	appendStringInfoString(&out, " '");
	return out.data;
}

static Json *
series_named(Json *panel, const char *name)
{
	Json *series = json_get(panel, name);

	return series ? series : json_add(panel, name, json_new(JSON_ARRAY, NULL));
}

/* Each data line starts with its worker count, and they are kept in that order. */
static void
add_rate(Panels *panels, const char *name, const Json *row, const char *key)
{
	double workers = json_number(row, "workers");
	double rate = json_number(row, key);
	double low = json_number(row, "low");
	double high = json_number(row, "high");
	Json *line = json_new(
		JSON_STRING,
		psprintf("%g %g %g %g", workers, rate, isnan(low) ? rate : low, isnan(high) ? rate : high));
	Json **place = &series_named(panels->throughput, name)->first;

	while (*place != NULL && strtod((*place)->text, NULL) <= workers)
		place = &(*place)->next;
	line->next = *place;
	*place = line;
}

/* A later row replaces an earlier one, so the last worker count is drawn. */
static void
add_waits(Panels *panels, const char *name, const Json *row, const char *prefix)
{
	static const char *const keys[] = {"wait_p50_ns", "wait_p99_ns", "wait_p999_ns", "wait_max_ns"};
	Json *series;

	if (isnan(json_number(row, psprintf("%swait_max_ns", prefix))))
		return;
	series = series_named(panels->waits, name);
	series->first = series->last = NULL;
	series->text = psprintf("%s, %g workers", name, json_number(row, "workers"));
	for (size_t i = 0; i < lengthof(keys); i++)
	{
		double nanoseconds = json_number(row, psprintf("%s%s", prefix, keys[i]));

		if (!isnan(nanoseconds))
			json_add_string(series, NULL, psprintf("%zu %g", i, Max(nanoseconds, 1) / 1e9));
	}
}

static void
add_row(Panels *panels, const char *origin, const Json *section, const Json *row)
{
	static const char *const roles[] = {"baseline", "candidate"};
	const char *count = psprintf("%g", json_number(row, "workers"));
	const char *stall = json_text(json_get(row, "workload"), "stall");
	Json *change;

	if (!json_has_string(panels->counts, count))
		json_add_string(panels->counts, NULL, count);
	panels->count_heading = count_heading(section);
	if (!section_has_verdicts(section))
	{
		const char *name = psprintf("%s%s", origin, json_text(row, "lock_kind"));

		add_rate(panels, name, row, "ops_per_sec");
		add_waits(panels, name, row, "");
		return;
	}
	for (int side = 0; side < 2; side++)
	{
		const char *name = psprintf("%s%s %s", origin, roles[side], json_text(row, roles[side]));

		add_rate(panels, name, row, psprintf("%s_ops", roles[side]));
		add_waits(panels, name, row, psprintf("%s_", roles[side]));
	}
	change = json_add(panels->changes, NULL, json_new(JSON_OBJECT, NULL));
	json_add_string(
		change, "name",
		psprintf("%s%s%s, %s %s", origin, shortened(section_subject(section), 44),
				 *stall && strcmp(stall, "none") != 0 ? psprintf(", stall %s", stall) : "",
				 count_heading(section), count));
	json_add_string(change, "data",
					psprintf("%g %g %g", json_number(row, "change_pct"),
							 json_number(row, "low_pct"), json_number(row, "high_pct")));
}

static Panels
gather(const Json *results)
{
	Panels panels = {json_new(JSON_OBJECT, NULL),
					 json_new(JSON_OBJECT, NULL),
					 json_new(JSON_ARRAY, NULL),
					 json_new(JSON_ARRAY, NULL),
					 "workers",
					 100,
					 false};
	bool several_workloads = false;

	for (const Json *result = json_first(results); result; result = result->next)
	{
		const char *label = shortened(json_text(result, "label"), 16);
		const char *origin = json_count(results) > 1
			? psprintf("%s%s%s: ", result_name(results, result), *label ? " " : "", label)
			: "";

		panels.incomplete |= !is_complete(result);
		panels.margin = fmin(panels.margin, json_number(result, "margin_pct"));
		several_workloads |= json_count(json_get(result, "sections")) > 1;
		for (const Json *section = first_section(result); section; section = section->next)
			for (const Json *row = first_row(section); row; row = row->next)
				add_row(&panels, origin, section, row);
	}

	/* A survey's rates and waits belong to different questions. */
	if (several_workloads && json_first(panels.changes) != NULL)
		panels.throughput = panels.waits = NULL;
	return panels;
}

/* With "bands", each series has a shaded interval too. */
static void
put_series(StringInfo out, const Json *panel, bool bands)
{
	int count = 0;

	for (const Json *series = json_first(panel); series && count < MOST_SERIES;
		 series = series->next)
	{
		appendStringInfo(out, "$series%d << END\n", count++);
		for (const Json *line = json_first(series); line; line = line->next)
			appendStringInfo(out, "%s\n", line->text);
		appendStringInfoString(out, "END\n");
	}
	count = 0;
	for (const Json *series = json_first(panel); series && count < MOST_SERIES;
		 series = series->next, count++)
	{
		const char *colour = colours[count % lengthof(colours)];

		appendStringInfoString(out, count == 0 ? "plot " : ", ");
		if (bands)
			appendStringInfo(
				out,
				"$series%d using 1:3:4 with filledcurves fc '%s' fs transparent solid 0.2 noborder notitle, ",
				count, colour);
		appendStringInfo(
			out, "$series%d using 1:2 with linespoints lc '%s' lw 2 pt %d ps 0.6 title %s", count,
			colour, 5 + 2 * (count % 5), quoted(series->text ? series->text : series->key));
	}
	appendStringInfoChar(out, '\n');
}

static void
put_throughput(StringInfo out, const Panels *panels)
{
	double most = 1;

	appendStringInfo(
		out,
		"set xlabel '%s'\nset ylabel 'per second'\nset logscale x 2\nset format y '%%.1s%%c'\nset yrange [0:*]\nset xtics (",
		panels->count_heading);
	for (const Json *count = json_first(panels->counts); count; count = count->next)
	{
		appendStringInfo(out, "'%s' %s%s", count->text, count->text, count->next ? ", " : ")\n");
		most = Max(most, strtod(count->text, NULL));
	}
	appendStringInfo(out, "set xrange [0.9:%g]\nset offsets 0, 0, graph 0.05, 0\n", most * 1.1);
	put_series(out, panels->throughput, true);
}

static void
put_changes(StringInfo out, const Panels *panels)
{
	double margin = panels->margin;
	int rows = 0;

	appendStringInfoString(out, "$changes << END\n");
	for (const Json *change = json_first(panels->changes); change; change = change->next)
		appendStringInfo(out, "%d %s\n", rows++, json_text(change, "data"));
	appendStringInfoString(out, "END\nset ytics (");
	rows = 0;
	for (const Json *change = json_first(panels->changes); change; change = change->next)
		appendStringInfo(out, "%s %d%s", quoted(json_text(change, "name")), rows++,
						 change->next ? ", " : ")\n");
	appendStringInfo(
		out,
		"set yrange [%d - 0.5:-0.5]\nset xrange [*<%g:%g<*]\nset xlabel 'change in %% with its interval; grey counts as the same'\n"
		"set object 1 rect from %g, graph 0 to %g, graph 1 behind fc '#e4e4e4' fs solid noborder\nset yzeroaxis lt -1\n"
		"plot $changes using 2:1:3:4 with xerrorbars lc '%s' lw 2 pt 7 ps 0.6 notitle\nunset object 1\n",
		rows, -margin - 1, margin + 1, -margin, margin, colours[0]);
}

static void
put_waits(StringInfo out, const Panels *panels)
{
	appendStringInfoString(
		out,
		"set ylabel 'wait'\nset logscale y\nset format y '%.0s %cs'\nset xrange [-0.2:3.2]\n"
		"set xtics ('p50' 0, 'p99' 1, 'p99.9' 2, 'worst' 3)\n");
	put_series(out, panels->waits, false);
}

/* Clears the last panel's settings, and moves "top" down past the new one. */
static void
begin_panel(StringInfo out, const char *title, int *top, int height, int whole)
{
	*top -= height;
	appendStringInfo(
		out,
		"reset\nset origin 0, %g\nset size 1, %g\nset title %s\nset grid lc '#cccccc'\nset key outside right top Left reverse\nset tics nomirror\n",
		(double) *top / whole, (double) height / whole, quoted(title));
}

void
write_plot_script(StringInfo out, const Json *results)
{
	Panels panels = gather(results);
	const Json *first = json_first(results);
	const char *label = json_count(results) == 1 ? json_text(first, "label") : "";
	const char *lead = psprintf("%s%s%s", panels.incomplete ? "INCOMPLETE " : "",
								shortened(label, 70), *label ? ": " : "");
	int changes_height =
		json_first(panels.changes) ? 130 + CHANGE_ROW_HEIGHT * json_count(panels.changes) : 0;
	int whole = changes_height +
		PANEL_HEIGHT *
			((json_first(panels.throughput) != NULL) + (json_first(panels.waits) != NULL));
	int top = whole;

	appendStringInfo(
		out,
		"set encoding utf8\nset terminal svg size %d, %d noenhanced font 'sans,12' background 'white'\nset multiplot\n",
		WIDTH, whole);
	if (json_first(panels.throughput) != NULL)
	{
		begin_panel(out, psprintf("%sthroughput", lead), &top, PANEL_HEIGHT, whole);
		put_throughput(out, &panels);
	}
	if (changes_height > 0)
	{
		begin_panel(out, psprintf("%scandidate against baseline", lead), &top, changes_height,
					whole);
		put_changes(out, &panels);
	}
	if (json_first(panels.waits) != NULL)
	{
		begin_panel(out, psprintf("%swaits", lead), &top, PANEL_HEIGHT, whole);
		put_waits(out, &panels);
	}
	appendStringInfoString(out, "unset multiplot\n");
}
