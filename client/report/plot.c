/*
 * plot.c
 *	  A gnuplot script that draws results as SVG or PNG on standard output.  A picture
 *	  gets passed on without its report, so a caption says where it comes from.
 */
#include "postgres_fe.h"

#include "report/layout.h"
#include "report/plot_parts.h"
#include "report/reports.h"
#include "report/text_parts.h"

#define WIDTH 860
#define CAPTION_LINE_HEIGHT 15
#define CAPTION_COLUMNS 125
#define MOST_WORKLOADS 12
#define FEWEST_POINTS 3
#define MOST_WARNINGS 32

/*
 * gnuplot gives these a meaning in some kinds of label, even within quotes, or
 * writes them into the SVG as they are.  So it never sees them: the n-th is
 * replaced by the control character U+0080 + n, which printable() has removed
 * from the text, and is put back into the finished picture.
 */
static const char unsafe_characters[] = "<>&\"'%\\@`$";
static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;"};

#define STAND_IN_LEAD '\xC2'
#define FIRST_STAND_IN 0x80

const char *
quoted(const char *text)
{
	StringInfo out = makeStringInfo();

	for (text = shortened(text, 2 * CAPTION_COLUMNS); *text != '\0'; text++)
	{
		const char *unsafe = strchr(unsafe_characters, *text);

		if (unsafe != NULL)
			appendStringInfo(out, "%c%c", STAND_IN_LEAD,
							 FIRST_STAND_IN + (int) (unsafe - unsafe_characters));
		else
			appendStringInfoChar(out, *text);
	}
	return psprintf("'%s'", out->data);
}

void
finish_picture(StringInfo out, const char *from_gnuplot)
{
	for (const char *c = from_gnuplot; *c != '\0'; c++)
	{
		size_t number = (size_t) (unsigned char) c[1] - FIRST_STAND_IN;

		if (*c != STAND_IN_LEAD || number >= strlen(unsafe_characters))
		{
			appendStringInfoChar(out, *c);
			continue;
		}
		if (number < lengthof(entities))
			appendStringInfoString(out, entities[number]);
		else
			appendStringInfoChar(out, unsafe_characters[number]);
		c++;
	}
}

/* Nothing can be put back into pixels.  So what could end a string gets a look-alike, and a tic's label is a format. */
static void
put_in_look_alikes(StringInfo script)
{
	static const char *const safe[] = {"<", ">",	  "&", "\u201d", "\u2019",
									   "%", "\u2216", "@", "\u2018", "$"};
	const char *text = pg_strdup(script->data);
	bool in_tics = false;

	resetStringInfo(script);
	for (const char *c = text; *c != '\0'; c++)
	{
		size_t number = (size_t) (unsigned char) c[1] - FIRST_STAND_IN;

		if (c == text || c[-1] == '\n')
			in_tics = strncmp(c, "set xtics", 9) == 0 || strncmp(c, "set ytics", 9) == 0;
		if (*c != STAND_IN_LEAD || number >= lengthof(safe))
			appendStringInfoChar(script, *c);
		else
			appendStringInfoString(script, in_tics && *safe[number] == '%' ? "%%" : safe[number]);
		c += *c == STAND_IN_LEAD && number < lengthof(safe);
	}
}

/* What tells one of several results from the others; else "". */
const char *
result_origin(const Results *results, const Result *result)
{
	const char *label = candidate_name(results, result, NULL);

	if (results->count == 1)
		return "";
	if (strcmp(label, result_letter(results, result)) == 0)
		return psprintf("%s: ", label);
	return psprintf("%s %s: ", result_letter(results, result), label);
}

/* Breaks a long line between words.  What three lines cannot hold is left out. */
static void
add_caption_line(Words *lines, const char *text)
{
	const char *rest = elided(text, 3 * CAPTION_COLUMNS - 40);

	for (const char *indent = ""; *rest != '\0'; indent = "    ")
	{
		char *line = shortened(rest, CAPTION_COLUMNS);
		char *space = strrchr(line, ' ');

		if (rest[strlen(line)] != '\0' && space != NULL)
			*space = '\0';
		(void) list_add(lines, psprintf("%s%s", indent, line));
		rest += strlen(line);
		rest += strspn(rest, " ");
	}
}

static void
add_caption(Words *lines, const Result *result, const char *origin)
{
	const char *machine = machine_phrase(result);
	Words workloads = {0};
	Words warnings = {0};
	Facts patch = in_usual_order(&result->patch);

	for (int i = 0; i < Min(patch.count, MOST_WORKLOADS); i++)
		add_caption_line(
			lines,
			psprintf("%s%s: %s", origin, patch.items[i].name, printable(patch.items[i].value)));
	if (*machine != '\0')
		add_caption_line(lines, psprintf("%sMachine: %s", origin, machine));
	add_caption_line(lines, psprintf("%sStarted: %s", origin, printable(result->started)));
	for_each(section, &result->sections)
	{
		Axes axes = section_axes(section);
		const char *workload = workload_phrase(section, &axes);

		/* A row that has a name is explained in the report. */
		if (workloads.count < MOST_WORKLOADS && section->name == NULL)
			intern_word(&workloads, *workload ? workload : section_subject(section));
		for_each(row, &section->rows)
			for_each(code, &row->warnings)
				if (warnings.count < MOST_WARNINGS)
					intern_word(&warnings, *code);
	}
	for_each(workload, &workloads)
		add_caption_line(lines, psprintf("%sWorkload: %s", origin, *workload));
	add_caption_line(lines,
					 psprintf("%sWarnings: %s", origin,
							  warnings.count > 0 ? some_of(&warnings, MOST_WARNINGS) : "none"));
}

/* A path that was compared at several counts gets a panel, which shows where each side stops scaling. */
static void
add_curves(Panels *panels, const Results *results)
{
	for_each(result, results)
	{
		for_each(section, &result->sections)
		{
			Result alone = *result;

			alone.sections.count = 1;
			alone.sections.items = section;
			if (section->type == SECTION_SERVERS && section->rows.count >= FEWEST_POINTS &&
				!section->control && section->version == NULL && section_axes(section).count == 0 &&
				results->count == 1)
				add_throughput_panels(panels, &(Results){1, &alone});
		}
	}
}

static Panels
gather_panels(const Results *results)
{
	Panels panels = {0};
	bool one_workload_each = true;

	add_map_panels(&panels, results);

	/* Lines would mix the rates and waits of different questions. */
	for_each(result, results)
		for_each(section, &result->sections)
			one_workload_each &=
				has_single_rates(section) || (result->sections.count == 1 && has_verdicts(section));
	one_workload_each &= panels.count == 0;
	if (one_workload_each)
		add_throughput_panels(&panels, results);
	add_changes_panel(&panels, results);
	if (!one_workload_each)
		add_curves(&panels, results);
	add_simulation_panels(&panels, results);
	add_sharing_panels(&panels, results);
	if (one_workload_each)
		add_waits_panel(&panels, results);
	return panels;
}

void
write_plot_script(StringInfo out, const Results *results, bool as_png)
{
	const char *label = elided(results->count == 1 ? results->items[0].label : NULL, 60);
	Panels panels = gather_panels(results);
	Words caption = {0};
	bool complete = true;
	int whole;
	int top;

	for_each(result, results)
	{
		add_caption(&caption, result, result_origin(results, result));
		complete &= result->complete;
	}
	whole = (caption.count + 1) * CAPTION_LINE_HEIGHT;
	for_each(panel, &panels)
		whole += panel->height;
	top = whole;

	appendStringInfo(
		out,
		"set encoding utf8\nset terminal %s size %d, %d noenhanced font 'sans,12' background 'white'\nset multiplot\n",
		as_png ? "pngcairo fontscale 1.5 linewidth 2 pointscale 2" : "svg", WIDTH << as_png,
		whole << as_png);
	for_each(panel, &panels)
	{
		top -= panel->height;
		appendStringInfo(
			out,
			"reset\nset origin 0, %g\nset size 1, %g\nset title %s\nset key outside right top Left reverse\nset tics nomirror\n",
			(double) top / whole, (double) panel->height / whole,
			quoted(psprintf("%s%s%s%s", complete ? "" : "INCOMPLETE ", label, *label ? ": " : "",
							panel->title)));
		for (int i = 0; panel == panels.items && i < caption.count; i++)
			appendStringInfo(out, "set label %s at screen 0.01, %g font 'sans,10'\n",
							 quoted(caption.items[i]),
							 (double) (caption.count - i) * CAPTION_LINE_HEIGHT / whole);
		appendStringInfoString(out, panel->script);
	}
	appendStringInfoString(out, "unset multiplot\n");
	if (as_png)
		put_in_look_alikes(out);
}
