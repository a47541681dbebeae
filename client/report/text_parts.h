/*
 * text_parts.h
 *	  The parts of a text report.  Where one takes "full", that is for --full.
 */
#ifndef REPORT_TEXT_PARTS_H
#define REPORT_TEXT_PARTS_H

#include "report/phrases.h"

typedef struct NamedEnvironment
{
	const char *name;
	const Facts *facts;
} NamedEnvironment;

typedef LIST_OF(NamedEnvironment) Environments;

/* What a report's tables have.  The legend explains these things and no others. */
typedef struct Shown
{
	bool columns; /* for several versions or results */
	bool n;
	bool counts;
	bool varying_counts;
	bool simulation;
	bool verdicts;
	bool sweeps;
	bool runs;
	bool stresses;
	bool latencies;
} Shown;

typedef LIST_OF(const Section *) Sections;

/* A row, with where it belongs. */
typedef struct Finding
{
	const Result *result;
	const Section *section;
	const ResultRow *row;
} Finding;

typedef LIST_OF(Finding) Findings;

/* Something that a patch changes.  The answers begin with the largest. */
typedef struct Point
{
	double size; /* relative to the larger side, so about 1 for something that is new or gone */
	const char *sentence;
} Point;

typedef LIST_OF(Point) Points;

/* answers.c */
extern void put_answers(StringInfo out, const Result *result);
extern void put_answer(StringInfo out, const char *sentence);
extern double size_of_change(double percent);
extern const char *where(const Finding *finding);
extern const char *what_is_ruled_out(const ResultRow *row);
extern const char *what_would_decide(const Section *section, const ResultRow *row);

/* version_answers.c */
extern Words versions_of(const Result *result);
extern void put_version_answers(StringInfo out, const Result *result);

/* cost_answers.c */
extern void put_cost_answers(StringInfo out, const Result *result);
extern const char *cost_name(const ResultRow *row, CostKind cost);
extern double cost_figure(const ResultRow *row, int side, CostKind cost);

/* count_answers.c */
extern void add_count_points(Points *points, const Result *result);
extern void put_count_remarks(StringInfo out, const Result *result);

/* hold_answers.c */
extern void add_hold_points(Points *points, const Result *result);

/* sheet.c */
extern void put_sheet(StringInfo out, const Results *results, Shown *shown);

/* counts_text.c */
#define MOST_COUNTED_SECTIONS 200
#define counts_of(section, side) (&(section)->rows.items[0].sides[side].figures)
extern Sections counted_sections(const Result *result);
extern Sections sections_with_changed_counts(const Result *result);
extern double size_of_count_change(const Section *section, const Figure *count);
extern const char *counted_label(const Result *result, const Section *section);
extern void put_counts_table(StringInfo out, const Result *result, const char *lead, bool full,
							 Shown *shown);
extern void put_count_details(StringInfo out, const Section *section);

/* simulation_text.c */
extern void add_simulation_points(Points *points, const Result *result);
extern void put_simulation(StringInfo out, const Result *result, const char *lead, Shown *shown);
extern void put_simulation_details(StringInfo out, const Section *section);
extern const Spot *bottleneck_of(const Section *section, const ResultRow *row, int side);

/* spots_text.c.  A lock's own row has its lock in this region. */
#define is_in_own_lock(spot) same_text((spot)->region, "the lock")
extern const char *spot_place(const Spot *spot);
extern void put_spot(StringInfo out, const char *what, const Spot *spot, bool names_other_party);
extern void put_spots(StringInfo out, const Result *result, bool full);
extern void put_spots_of_side(StringInfo out, const Section *section, int side);

/* cpu_text.c */
extern void put_cpu_notes(StringInfo out, const Result *result, bool full);

/* patch_text.c */
extern void put_patch(StringInfo out, const char *indent, const Result *result,
					  const Result *earlier);

/* legend.c */
extern void put_row_meanings(StringInfo out, const Results *results, bool full);
extern void put_warnings(StringInfo out, const Results *results, bool full);
extern void put_legend(StringInfo out, const Results *results, Shown shown);

/* environment_text.c */
extern void add_environment(Environments *environments, const char *name, const Facts *facts);
extern const char *machine_phrase(const Result *result);
extern void put_settings(StringInfo out, const char *lead, const Result *result, bool full);
extern void put_environments(StringInfo out, const Environments *environments);
extern void put_differences(StringInfo out, const Environments *environments);
extern Facts in_usual_order(const Facts *facts);

/* section_text.c */
extern void put_rates(StringInfo out, const Result *result);
extern void put_section(StringInfo out, const char *lead, const Result *result,
						const Section *section, Facts *notes);

/* shares_text.c */
extern void put_profile(StringInfo out, const Result *result, const Section *section);
extern void put_shares_of_each_side(StringInfo out, const Section *section);

#endif /* REPORT_TEXT_PARTS_H */
