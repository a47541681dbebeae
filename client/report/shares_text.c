/*
 * shares_text.c
 *	  Where the sides' time went: a profile's symbols, and wait events.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/table.h"
#include "report/text_parts.h"

#define MOST_LINES 8

/* A symbol, with its share of the CPU time in percent. */
typedef struct Line
{
	const char *name;
	double baseline;
	double difference;
	double margin; /* of the difference */
	bool changed; /* by the patch */
} Line;

/* The patch's own functions, then the sure differences, and then the largest of the rest. */
static int
by_interest(const void *left, const void *right)
{
	const Line *a = left;
	const Line *b = right;
	bool sure_a = fabs(a->difference) > a->margin;
	bool sure_b = fabs(b->difference) > b->margin;

	if (a->changed != b->changed)
		return b->changed - a->changed;
	if (sure_a != sure_b)
		return sure_b - sure_a;
	if (fabs(a->difference) != fabs(b->difference))
		return fabs(a->difference) < fabs(b->difference) ? 1 : -1;
	return strcmp(a->name, b->name);
}

static void
put_differences_in(StringInfo out, const Result *result, const char *heading, const Shares *before,
				   const Shares *after, const Shares *margins)
{
	LIST_OF(Line) lines = {0};
	Table table = {.named = true, .key_columns = 1};

	for (int i = 0; i < Min(margins->count, 100 * MOST_LINES); i++)
	{
		const char *name = margins->items[i].name;

		(void) list_add(
			&lines,
			(Line){name, share_of(before, name), share_of(after, name) - share_of(before, name),
				   margins->items[i].amount, find_word(&result->changed_functions, name) >= 0});
	}
	list_sort(&lines, by_interest);
	add_table_row(&table, heading, "baseline", "difference, in points");
	for (int i = 0; i < Min(lines.count, MOST_LINES); i++)
	{
		const Line *line = &lines.items[i];

		add_table_row(&table, psprintf("%s%s", line->name, line->changed ? " (changed)" : ""),
					  as_percent(line->baseline),
					  psprintf("%+.1f (%+.1f..%+.1f)", line->difference,
							   line->difference - line->margin, line->difference + line->margin));
	}
	if (lines.count > 0)
		put_table(out, &table);
}

void
put_profile(StringInfo out, const Result *result, const Section *section)
{
	for_each(row, &section->rows)
	{
		if (row->symbol_margins.count == 0 || section->against != NULL)
			continue;
		end_line(out);
		put_wrapped(out, "",
					psprintf("Profile%s%s %s", section->version ? " of " : "",
							 printable(section->version), where(&(Finding){result, section, row})));
		put_differences_in(out, result, "CPU time, by symbol", &row->sides[0].symbols,
						   &row->sides[1].symbols, &row->symbol_margins);
		put_differences_in(out, result, "CPU time in locks, by caller", &row->sides[0].lock_callers,
						   &row->sides[1].lock_callers, &row->lock_caller_margins);
	}
}

static int
largest_first(const void *left, const void *right)
{
	const Share *a = left;
	const Share *b = right;

	return a->amount != b->amount ? (a->amount < b->amount) - (a->amount > b->amount)
								  : strcmp(a->name, b->name);
}

/* Unless they are "in_percent", the amounts are counts that make up the whole. */
static void
put_list(StringInfo out, const char *lead, const Shares *shares, bool in_percent)
{
	Shares sorted = {0};
	Words parts = {0};
	double total = 0;

	for_each(share, shares)
		total += fabs(list_add(&sorted, *share)->amount);
	list_sort(&sorted, largest_first);
	for (int i = 0; i < Min(sorted.count, 2 * MOST_LINES) && total > 0; i++)
		(void) list_add(
			&parts,
			psprintf("%s %s", sorted.items[i].name,
					 as_percent(sorted.items[i].amount * (in_percent ? 1 : 100 / total))));
	if (parts.count > 0)
		put_wrapped(out, "  ", psprintf("%s: %s", lead, some_of(&parts, parts.count)));
}

/* These have no intervals, so the sides are not put next to each other. */
void
put_shares_of_each_side(StringInfo out, const Section *section)
{
	for_each(row, &section->rows)
	{
		for (int side = 0; side <= has_verdicts(section); side++)
		{
			const ResultSide *own = &row->sides[side];
			const char *whose = psprintf("%s at %s",
										 !has_verdicts(section) ? elided(own->lock, 20)
											 : side				? "the candidate"
																: "the baseline",
										 count_phrase(section, row));

			put_list(out, psprintf("Wait events of %s", whose), &own->wait_events, false);
			if (row->symbol_margins.count > 0)
				continue;
			put_list(out, psprintf("CPU time of %s", whose), &own->symbols, true);
			put_list(out, psprintf("CPU time in locks of %s", whose), &own->lock_callers, true);
		}
	}
}
