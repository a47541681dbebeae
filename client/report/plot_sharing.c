/*
 * plot_sharing.c
 *	  The bytes of the cache lines that move most, coloured by who uses them.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/trace_marks.h"
#include "report/layout.h"
#include "report/plot_parts.h"
#include "report/text_parts.h"

#define MOST_LINES 24
#define LEAST_TIMES 0.1

/* By the letters of trace/model.c. */
static const struct
{
	char letter;
	const char *colour;
	const char *meaning;
} uses[] = {{'s', "#d55e00", "written, and shared"},
			{'r', "#56b4e9", "only read, by several"},
			{'a', "#009e73", "one worker's own"},
			{'b', "#f0e442", "a neighbour's own"},
			{'.', "#eeeeee", "not used"}};

typedef struct Drawn
{
	const char *row;
	const Spot *spot;
} Drawn;

typedef LIST_OF(Drawn) DrawnLines;

/* False moves come first, as they are what such a picture explains. */
static int
most_telling_first(const void *left, const void *right)
{
	const Spot *one = ((const Drawn *) left)->spot;
	const Spot *other = ((const Drawn *) right)->spot;
	double order = (other->times + 4 * other->false_times) - (one->times + 4 * one->false_times);

	return order != 0 ? (order > 0 ? 1 : -1) : one < other ? -1 : 1;
}

static DrawnLines
lines_to_draw(const Result *result)
{
	Sections sections = counted_sections(result);
	DrawnLines all = {0};
	DrawnLines drawn = {0};
	Words seen = {0};

	for_each(section, &sections)
		for_each(spot, &(*section)->spots)
			if (spot->bytes != NULL && spot->times >= LEAST_TIMES)
				(void) list_add(&all,
								(Drawn){psprintf("%s%s", counted_label(result, *section),
												 result->patch.count == 0 ? ""
													 : spot->side == 0	  ? ", base"
																		  : ", patch"),
										spot});
	list_sort(&all, most_telling_first);
	for_each(line, &all)
		if (drawn.count < MOST_LINES &&
			intern_word(&seen,
						psprintf("%g|%s|%s", line->spot->side, printable(line->spot->region),
								 printable(line->spot->function))) == drawn.count)
			(void) list_add(&drawn, *line);
	return drawn;
}

static void
add_sharing_panel(Panels *panels, const Result *result)
{
	DrawnLines lines = lines_to_draw(result);
	StringInfo script = makeStringInfo();
	int width =
		lines.count > 0 ? (int) strnlen(lines.items[0].spot->bytes, LONGEST_CACHE_LINE) : 64;

	appendStringInfo(
		script,
		"set xrange [0:%d]\nset yrange [%d:-1]\nset xtics 8\nunset ytics\n"
		"set key below horizontal noreverse Right\nset style fill solid border rgb 'white'\n",
		width, Max(lines.count, 1));
	for (int i = 0; i < lines.count; i++)
	{
		const Spot *spot = lines.items[i].spot;

		appendStringInfo(
			script, "set label %s at 0, %g font 'sans,10'\n",
			quoted(psprintf("%s: %s moves, %s falsely shared; %s, in %s", lines.items[i].row,
							as_exact(spot->times), as_exact(spot->false_times), spot_place(spot),
							printable(spot->function))),
			i - 0.42);
	}
	for (size_t use = 0; use < lengthof(uses); use++)
	{
		/* gnuplot refuses a set with no points, so each has one out of sight. */
		appendStringInfo(script, "$use%zu << END\n-9 0\n", use);
		for (int i = 0; i < lines.count; i++)
			for (int byte = 0; byte < width && lines.items[i].spot->bytes[byte] != '\0'; byte++)
				if (lines.items[i].spot->bytes[byte] == uses[use].letter)
					appendStringInfo(script, "%d.5 %d\n", byte, i);
		appendStringInfoString(script, "END\n");
	}
	for (size_t use = 0; use < lengthof(uses); use++)
		appendStringInfo(script,
						 "%s $use%zu using 1:2:(0.5):(0.2) with boxxyerror lc rgb '%s' title %s",
						 use == 0 ? "plot" : ",", use, uses[use].colour, quoted(uses[use].meaning));
	appendStringInfoChar(script, '\n');
	(void) list_add(panels,
					(Panel){lines.count > 0
								? "The bytes of the cache lines that move, in one operation"
								: "No moving cache line is on record",
							170 + 36 * lines.count, script->data});
}

void
add_sharing_panels(Panels *panels, const Results *results)
{
	for_each(result, results)
		if (result->sections.count > 0 && result->sections.items[0].type == SECTION_COUNTS)
			add_sharing_panel(panels, result);
}
