/*
 * count_answers.c
 *	  The answers that the tracer's counts give.
 *
 * A count says what the code does, and never how fast it is, so no word here speaks of speed.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/text_parts.h"

#define MOST_NAMED 3

/* The same instructions in another order have moved an uncontended rate by about half of this. */
#define MOST_BY_ARRANGEMENT_PCT 5

static const Figure *
most_changed_count(const Section *section)
{
	const Figure *most = NULL;

	for_each_count(count)
		if (most == NULL ||
			size_of_count_change(section, count) > size_of_count_change(section, most))
			most = count;
	return most;
}

static bool
does_more(const Section *section)
{
	const Figure *count = most_changed_count(section);

	return figure_value(counts_of(section, 1), count) > figure_value(counts_of(section, 0), count);
}

/* Such as "863 instructions in place of 826 and 6 atomic instructions in place of 5". */
static const char *
changed_counts(const Section *section)
{
	Words parts = {0};

	for_each_count(count)
		if (size_of_count_change(section, count) > 0)
			(void) list_add(&parts,
							psprintf("%s %s in place of %s",
									 as_exact(figure_value(counts_of(section, 1), count)),
									 count->meaning,
									 as_exact(figure_value(counts_of(section, 0), count))));
	return some_of(&parts, MAX_SIDES);
}

/* The row that changes most in that direction stands for the others. */
static void
add_point_about(Points *points, const Result *result, const Sections *changed, bool more)
{
	const Section *first = NULL;
	Words others = {0};

	for_each(section, changed)
	{
		if (does_more(*section) == more && first != NULL)
			(void) list_add(&others, counted_label(result, *section));
		else if (does_more(*section) == more)
			first = *section;
	}
	if (first == NULL)
		return;
	(void) list_add(points,
					(Point){size_of_count_change(first, most_changed_count(first)),
							psprintf("An operation of %s has %s.%s%s", counted_label(result, first),
									 changed_counts(first),
									 first->count_functions.count > 0
										 ? psprintf(" The work differs in %s.",
													some_of(&first->count_functions, MOST_NAMED))
										 : "",
									 others.count > 0 ? psprintf(" Counts also %s in %s.",
																 more ? "rise" : "fall",
																 some_of(&others, MOST_NAMED))
													  : "")});
}

void
add_count_points(Points *points, const Result *result)
{
	Sections counted = counted_sections(result);
	Sections changed = sections_with_changed_counts(result);

	add_point_about(points, result, &changed, true);
	add_point_about(points, result, &changed, false);
	if (changed.count == 0 && counted.count > 0 &&
		!isnan(counts_of(counted.items[0], 1)->instructions))
		(void) list_add(
			points,
			(Point){
				-1,
				"As long as no lock is busy, the patch changes none of the counts of an operation."});
}

/* A committer's first question is what happens in a real query. */
static void
put_whole_statement(StringInfo out, const Result *result, const Section *section)
{
	const Figures *before = counts_of(section, 0);
	const Figures *after = counts_of(section, 1);
	double change_pct = 100 * (after->instructions / before->instructions - 1);
	const ResultRow *row = &section->rows.items[section->rows.count - 1];
	const char *timing = "";

	if (has_verdicts(section))
		timing = row->verdict == VERDICT_FASTER || row->verdict == VERDICT_SLOWER
			? psprintf(" Timed at %s, it is %s: %s.", count_phrase(section, row),
					   verdict_names[row->verdict], change_interval(row))
			: psprintf(" Timed at %s: %s.", count_phrase(section, row), what_is_ruled_out(row));
	put_answer(out,
			   psprintf("A whole statement, in %s, runs %s%s.%s", counted_label(result, section),
						fabs(change_pct) < 0.05
							? psprintf("about as many instructions as before (%s)",
									   as_exact(before->instructions))
							: psprintf("%.1f%% %s instructions", fabs(change_pct),
									   change_pct > 0 ? "more" : "fewer"),
						fabs(after->atomics - before->atomics) < 0.5
							? ", and as many atomic ones"
							: psprintf(", and %s atomic ones in place of %s",
									   as_exact(after->atomics), as_exact(before->atomics)),
						timing));
}

/*
 * An edit to a function's error branch can make the compiler reorder its other
 * branches.  Layouts move only whole functions, so the interval does not cover that.
 */
static void
put_rearranged(StringInfo out, const Result *result)
{
	Words labels = {0};

	for_each(section, &result->sections)
	{
		for_each(row, &section->rows)
		{
			bool differs = row->verdict == VERDICT_FASTER || row->verdict == VERDICT_SLOWER;

			if (judges_candidate(section) && differs && row->workers == 1 &&
				fabs(row->change_pct) < MOST_BY_ARRANGEMENT_PCT &&
				!isnan(counts_of(section, 0)->instructions) && labels.count < MAX_SIDES &&
				size_of_count_change(section, most_changed_count(section)) == 0)
				intern_word(&labels, section_label(result, section));
		}
	}
	if (labels.count > 0)
		put_answer(
			out,
			psprintf(
				"The change in %s at 1 worker is small and the counts are equal, so it may only be how this compiler arranged the code.",
				some_of(&labels, MOST_NAMED)));
}

void
put_count_remarks(StringInfo out, const Result *result)
{
	Sections sections = counted_sections(result);
	Words left_to_chance = {0};
	const char *who_draws = NULL;
	const Section *statement = NULL;

	for_each(section, &sections)
	{
		if (lines_are_left_to_chance(counts_of(*section, 0), counts_of(*section, 1)))
		{
			(void) list_add(&left_to_chance, counted_label(result, *section));
			who_draws = counts_of(*section, 1)->draws_lots > 0 ? "the patch" : "the base";
		}
		if (statement == NULL && strncmp(printable((*section)->name), "sql_", 4) == 0 &&
			(*section)->version == NULL && counts_of(*section, 1)->instructions > 0)
			statement = *section;
	}
	if (statement != NULL)
		put_whole_statement(out, result, statement);
	if (who_draws != NULL)
		put_answer(
			out,
			psprintf(
				"In %s, only %s draws random numbers. Which cache lines move is then a matter of luck, so those are not compared.",
				some_of(&left_to_chance, MOST_NAMED), who_draws));
	put_rearranged(out, result);
}
