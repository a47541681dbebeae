/*
 * figures.h
 *	  What is reported about one side of a row, in SQL and by the client alike.
 */
#ifndef COMMON_FIGURES_H
#define COMMON_FIGURES_H

#include "common/row.h"

/* A sweep's rows each have an interval at this level. */
#define SWEEP_CONFIDENCE 0.95

/* What was not measured is NaN. */
typedef struct Figures
{
#define FIGURE(name, ...) double name;
#include "common/figure_list.h"
#undef FIGURE
} Figures;

typedef enum FigureUnit
{
	UNIT_NUMBER,
	UNIT_NANOSECONDS,
	UNIT_WORST_WAIT, /* nanoseconds, and a lower bound if the row warns of waits_cut */
	UNIT_PERCENT,
	UNIT_EXACT, /* counted by the tracer, for one operation */
	UNIT_INDEX
} FigureUnit;

/* Where a figure appears.  First, the tables of a text report about one lock. */
#define IN_RUN 0x001
#define IN_SWEEP 0x002
#define IN_WAITS 0x004

/* Those that show it for both sides of a comparison. */
#define IN_COSTS 0x008
#define IN_TAILS 0x010
#define IN_LATENCIES 0x020
#define IN_COUNTS 0x100
#define IN_SIMULATION 0x200

/* In files: for one lock, and for each side of a comparison. */
#define OF_ONE 0x040
#define OF_EACH 0x080

typedef struct Figure
{
	const char *name;
	size_t offset;
	FigureUnit unit;
	int places;
	const char *heading;
	double least_change; /* these two are for a count */
	const char *meaning;
} Figure;

/* Ends with a NULL name. */
extern const Figure figure_list[];

#define figure_value(figures, figure) (*(double *) ((char *) (figures) + (figure)->offset))

#define is_count(figure) ((figure)->meaning != NULL)
#define spread_of(figures, count) figure_value(figures, (count) + 1)

#define is_instructions(count) ((count)->offset == offsetof(Figures, instructions))

#define for_each_count(count) \
	for (const Figure *(count) = figure_list; (count)->name; (count)++) \
		if (is_count(count))

/* Addresses have changed the instructions that run in the C library by half of this share. */
#define MOST_BY_ADDRESSES 0.05

extern bool count_varies(const Figures *figures, const Figure *count);
extern bool lines_are_left_to_chance(const Figures *before, const Figures *after);
extern bool count_differs(const Figures *before, const Figures *after, const Figure *count);
extern Figures no_figures(void);
extern Figures side_figures(const Row *row, int side);

#endif /* COMMON_FIGURES_H */
