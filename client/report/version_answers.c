/*
 * version_answers.c
 *	  The answers for several versions of a patch: where each beats the base,
 *	  and which is best where.
 *
 * A question has a section for each version against the base, and then one for
 * each pair of versions.  All have the same rows in the same order.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/text_parts.h"

#define MOST_NAMED 3

/* Empty unless there are several. */
Words
versions_of(const Result *result)
{
	Words versions = {0};

	for_each(section, &result->sections)
		if (section->version != NULL && versions.count < MAX_SIDES)
			intern_word(&versions, section->version);
	return versions;
}

/* With a line for each version, there is room for little more than the row's name. */
static const char *
short_place(const Result *result, const Section *section, const ResultRow *row)
{
	if (section->rows.count == 1)
		return section_label(result, section);
	return where(&(Finding){result, section, row}) + strlen("in ");
}

static Words
places_with(const Result *result, const char *version, VerdictKind verdict)
{
	Words places = {0};

	for_each(section, &result->sections)
		for_each(row, &section->rows)
			if (judges_candidate(section) && same_text(section->version, version) &&
				row->verdict == (int) verdict)
				(void) list_add(&places,
								places.count < MOST_NAMED ? short_place(result, section, row) : "");
	return places;
}

static void
put_against_base(StringInfo out, const Result *result, const char *version)
{
	Words gains = places_with(result, version, VERDICT_FASTER);
	Words losses = places_with(result, version, VERDICT_SLOWER);
	const char *gained =
		gains.count > 0 ? psprintf("faster in %s", some_of(&gains, MOST_NAMED)) : "";
	const char *lost =
		losses.count > 0 ? psprintf("slower in %s", some_of(&losses, MOST_NAMED)) : "";

	if (gains.count + losses.count > 0)
		put_answer(out,
				   psprintf("%s is %s%s%s.", elided(version, LINE_WIDTH), gained,
							*gained && *lost ? "; " : "", lost));
}

/* How one version stands against all the others, in one row. */
typedef struct Standing
{
	int beaten;
	int beaten_by;
	const char *nearest; /* of those that it beats */
	Change lead; /* over that one */
} Standing;

static double
inverted(double change_pct)
{
	return 100 * (1 / (1 + change_pct / 100) - 1);
}

static Standing
standing_of(const Result *result, const Section *own, int row_number)
{
	Standing standing = {.lead.low_pct = INFINITY};

	for_each(section, &result->sections)
	{
		bool is_candidate = same_text(section->version, own->version);
		const ResultRow *row;
		Change lead;

		if (section->against == NULL || !same_text(section->name, own->name) ||
			row_number >= section->rows.count ||
			(!is_candidate && !same_text(section->against, own->version)))
			continue;
		row = &section->rows.items[row_number];
		standing.beaten_by += row->verdict == (is_candidate ? VERDICT_SLOWER : VERDICT_FASTER);
		if (row->verdict != (is_candidate ? VERDICT_FASTER : VERDICT_SLOWER))
			continue;
		standing.beaten++;
		lead = is_candidate
			? (Change){row->change_pct, row->low_pct, row->high_pct}
			: (Change){inverted(row->change_pct), inverted(row->high_pct), inverted(row->low_pct)};
		if (lead.low_pct < standing.lead.low_pct)
		{
			standing.lead = lead;
			standing.nearest = is_candidate ? section->against : section->version;
		}
	}
	return standing;
}

/* Returns true if the version is surely the best or the worst in any row. */
static bool
put_against_others(StringInfo out, const Result *result, const char *version, int others)
{
	Words best = {0};
	Words worst = {0};

	for_each(section, &result->sections)
	{
		for (int i = 0; i < section->rows.count && judges_candidate(section) &&
			 same_text(section->version, version);
			 i++)
		{
			Standing standing = standing_of(result, section, i);
			const char *place = short_place(result, section, &section->rows.items[i]);

			if (standing.beaten == others && standing.nearest != NULL)
				(void) list_add(&best,
								psprintf("%s (%s over %s)", place, change_interval(&standing.lead),
										 elided(standing.nearest, LINE_WIDTH)));
			else if (standing.beaten_by == others && others > 1)
				(void) list_add(&worst, place);
		}
	}
	if (best.count + worst.count > 0)
		put_answer(out,
				   psprintf("%s is %s%s%s%s%s.", elided(version, LINE_WIDTH),
							best.count > 0 ? "the best in " : "", some_of(&best, MOST_NAMED),
							best.count > 0 && worst.count > 0 ? "; " : "",
							worst.count > 0 ? "the worst in " : "", some_of(&worst, MOST_NAMED)));
	return best.count + worst.count > 0;
}

void
put_version_answers(StringInfo out, const Result *result)
{
	Words versions = versions_of(result);
	bool any_stands_out = false;

	for_each(version, &versions)
		put_against_base(out, result, *version);
	for_each(version, &versions)
		any_stands_out |= put_against_others(out, result, *version, versions.count - 1);
	put_answer(out,
			   psprintf("%s no version is surely the best.",
						any_stands_out ? "Elsewhere" : "In every row,"));
}
