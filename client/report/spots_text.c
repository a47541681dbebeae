/*
 * spots_text.c
 *	  Where cache lines move and locks are held, in a hacker's terms: the allocation, the lock
 *	  and the line of source.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/text_parts.h"

/* Less than this, for one operation, is not worth a mention. */
#define LEAST_TIMES 0.1

/* In the short report on a patch, and in any other. */
#define FEW_REMARKS 2
#define MANY_REMARKS 12

/* Something to say, with what decides whether there is room for it. */
typedef struct Remark
{
	double rank;
	const char *key; /* remarks with the same key say the same of several rows */
	Words rows;
	const char *what;
	const Spot *spot;
	bool names_other_party;
	int repeats; /* remarks of its kind and its row that rank higher */
} Remark;

typedef LIST_OF(Remark) Remarks;

static bool
is_kind(const Spot *spot, const char *kind)
{
	return same_text(spot->kind, kind);
}

/* An LWLock's name says more than its place in an array. */
const char *
spot_place(const Spot *spot)
{
	const char *place = spot->name != NULL
		? elided(spot->name, 70)
		: psprintf("byte %.0f of \"%s\"", spot->offset, elided(spot->region, 50));

	if (is_in_own_lock(spot))
		return spot->offset < 64 ? "the lock" : "what the lock protects";
	if (spot->lock == NULL)
		return place;
	if (is_kind(spot, "hold") && strstr(spot->lock, "lock") != NULL)
		return psprintf("the %s at %s", elided(spot->lock, 40), place);
	return psprintf("the LWLock %s", elided(spot->lock, 40));
}

static void
put_source(StringInfo out, const char *lead, const char *function, const char *source,
		   const char *code)
{
	if (function == NULL)
		return;
	put_wrapped(out, lead,
				psprintf("%s%s%s%s%s", elided(function, 60), source ? ", " : "", elided(source, 40),
						 code ? ": " : "", elided(code, 100)));
}

void
put_spot(StringInfo out, const char *what, const Spot *spot, bool names_other_party)
{
	put_wrapped(out, "  - ", psprintf("%s: %s", what, spot_place(spot)));
	if (is_in_own_lock(spot) && same_text(spot->function, "timed_loop"))
		return;
	put_source(out, "      ", spot->function, spot->source, spot->code);
	if (names_other_party && same_text(spot->source, spot->other_source) &&
		same_text(spot->function, spot->other_function))
		put_wrapped(out, "      ", "against the same code in a neighbour");
	else if (names_other_party)
		put_source(out, "      against ", spot->other_function, spot->other_source,
				   spot->other_code);
}

static bool
is_mostly_false(const Spot *spot)
{
	return spot->false_times > spot->times / 2;
}

static const char *
so_many(double times, const char *noun)
{
	const char *number = as_exact(times);

	return psprintf("%s %s%s", number, noun, strcmp(number, "1") == 0 ? "" : "s");
}

static const char *
what_happens(const Spot *spot)
{
	if (is_kind(spot, "hold"))
		return psprintf("%s of %s instructions", so_many(spot->times, "hold"),
						as_exact(rint(spot->instructions / spot->times)));
	if (is_kind(spot, "visit"))
		return psprintf("%s to the busiest line", so_many(spot->times, "visit"));
	return psprintf("%s%s", so_many(spot->times, is_mostly_false(spot) ? "false move" : "move"),
					spot->lines > 1 ? psprintf(", among %.0f lines", spot->lines) : "");
}

void
put_spots_of_side(StringInfo out, const Section *section, int side)
{
	for_each(spot, &section->spots)
		if (spot->side == side && spot->times >= LEAST_TIMES)
			put_spot(out, what_happens(spot), spot, is_mostly_false(spot));
}

static void
add_remark(Remarks *remarks, Remark remark, const char *row)
{
	Remark *same = NULL;

	remark.key =
		psprintf("%s|%s|%s|%s", printable(remark.spot->kind), printable(remark.spot->region),
				 printable(remark.spot->function), remark.key);
	for_each(earlier, remarks)
		if (strcmp(earlier->key, remark.key) == 0)
			same = earlier;
	if (same == NULL)
		same = list_add(remarks, remark);
	intern_word(&same->rows, row);
	if (remark.rank > same->rank * 1.01)
	{
		remark.rows = (Words){0};
		(void) list_add(&remark.rows, row);
		for_each(other, &same->rows)
			intern_word(&remark.rows, *other);
		*same = remark;
	}
}

static int
highest_first(const void *left, const void *right)
{
	const Remark *one = left;
	const Remark *other = right;

	if (one->repeats != other->repeats)
		return one->repeats - other->repeats;
	return one->rank == other->rank ? strcmp(one->key, other->key)
		: one->rank < other->rank	? 1
									: -1;
}

/* A row with large counts must not crowd the others out. */
static void
put_remarks(StringInfo out, const char *heading, Remarks *remarks, int most)
{
	const Remarks shown = {.count = Min(remarks->count, Max(most, 0)), .items = remarks->items};

	list_sort(remarks, highest_first);
	for_each(each, remarks)
		for (const Remark *higher = remarks->items; higher < each; higher++)
			each->repeats += strcmp(higher->rows.items[0], each->rows.items[0]) == 0 &&
				is_kind(higher->spot, each->spot->kind);
	list_sort(remarks, highest_first);
	if (shown.count > 0)
		appendStringInfo(out, "\n%s\n", heading);
	for_each(each, &shown)
		put_spot(out,
				 psprintf("%s, %s%s", each->rows.items[0], each->what,
						  each->rows.count > 1
							  ? psprintf(" (and %d more row%s)", each->rows.count - 1,
										 each->rows.count > 2 ? "s" : "")
							  : ""),
				 each->spot, each->names_other_party);
}

/* Line numbers shift with a patch, so spots are matched by their text. */
static bool
is_like(const Spot *spot, const Spot *other, bool in_code_too)
{
	return same_text(spot->kind, other->kind) && same_text(spot->region, other->region) &&
		same_text(spot->lock, other->lock) &&
		(!in_code_too ||
		 (same_text(spot->function, other->function) && same_text(spot->code, other->code)));
}

static Spot
sum_of_like(const Section *section, const Spot *spot, int side, bool in_code_too)
{
	Spot sum = {0};

	for_each(other, &section->spots)
	{
		if (other->side != side || !is_like(spot, other, in_code_too))
			continue;
		sum.times += other->times;
		sum.false_times += other->false_times;
	}
	return sum;
}

static double
change_of(const Section *section, const Spot *spot, bool in_code_too)
{
	return sum_of_like(section, spot, 1, in_code_too).times -
		sum_of_like(section, spot, 0, in_code_too).times;
}

/* A change weighs by its share of what it changes, unless that is next to nothing. */
static double
weight_of(double change, double before, double after)
{
	return fabs(change) / (fmax(before, after) + 1);
}

/*
 * A patch that only reorders two accesses changes which of them fetches the line.  So moves are
 * compared by allocation, and the access whose own share has changed most then stands for it.
 */
static void
note_changed_moves(Remarks *remarks, const Section *section, const Spot *spot, const char *row)
{
	double change = change_of(section, spot, false);
	Spot before = sum_of_like(section, spot, 0, false);
	Spot after = sum_of_like(section, spot, 1, false);
	bool is_false = fabs(after.false_times - before.false_times) > fabs(change) / 2;

	if (fabs(change) < LEAST_TIMES || spot->side != (change > 0))
		return;
	for_each(other, &section->spots)
		if (other->side == spot->side && is_like(spot, other, false) &&
			(change_of(section, other, true) - change_of(section, spot, true)) * change >
				(other < spot ? -1e-9 : 0))
			return;
	add_remark(remarks,
			   (Remark){weight_of(change, before.times, after.times), "",
						.what = psprintf("%s %slines move in place of %s%s", as_exact(after.times),
										 is_false ? "falsely shared " : "", as_exact(before.times),
										 change < 0 ? "; the base moved one here" : ""),
						spot, is_false},
			   row);
}

static void
note_changed_visits(Remarks *remarks, const Section *section, const Spot *spot, const char *row)
{
	const ResultSide *sides = section->rows.items[0].sides;
	double total = sides[1].figures.busiest_line_visits - sides[0].figures.busiest_line_visits;
	double change = change_of(section, spot, true);

	if (fabs(total) >= LEAST_TIMES && change * total > 0 && fabs(change) >= LEAST_TIMES &&
		spot->side == (change > 0))
		add_remark(remarks,
				   (Remark){weight_of(fmin(fabs(change), fabs(total)),
									  sides[0].figures.busiest_line_visits,
									  sides[1].figures.busiest_line_visits),
							"",
							.what = psprintf(
								"%s %s", so_many(fabs(change), "visit"),
								change > 0 ? "more to the busiest line"
										   : "fewer to the busiest line, which the base made here"),
							spot},
				   row);
}

static void
put_changed_spots(StringInfo out, const Result *result, const Sections *sections, int most)
{
	Remarks remarks = {0};

	for_each(section, sections)
	{
		const char *row = counted_label(result, *section);

		if (lines_are_left_to_chance(counts_of(*section, 0), counts_of(*section, 1)))
			continue;
		for_each(spot, &(*section)->spots)
			if (!is_kind(spot, "hold"))
				(is_kind(spot, "move") ? note_changed_moves
									   : note_changed_visits)(&remarks, *section, spot, row);
	}
	put_remarks(out, "Where shared memory is used differently", &remarks, most);
}

/* The fewer instructions there are between two visits to a line, the sooner it stops a large machine. */
static void
put_shared_lines(StringInfo out, const Result *result, const Sections *sections, int most)
{
	Remarks busiest = {0};
	Remarks falsely_shared = {0};

	for_each(section, sections)
	{
		const Figures *figures = &(*section)->rows.items[0].sides[0].figures;
		const char *row = counted_label(result, *section);
		bool has_busiest = false;

		for_each(spot, &(*section)->spots)
		{
			if (is_kind(spot, "visit") && !has_busiest &&
				figures->busiest_line_visits >= LEAST_TIMES)
				add_remark(&busiest,
						   (Remark){figures->busiest_line_visits / figures->instructions,
									printable(spot->lock),
									.what = psprintf("a visit every %s instructions",
													 as_exact(rint(figures->instructions /
																   figures->busiest_line_visits))),
									spot},
						   row);
			has_busiest |= is_kind(spot, "visit");
			if (is_kind(spot, "move") && spot->false_times >= LEAST_TIMES)
				add_remark(&falsely_shared,
						   (Remark){spot->false_times, printable(spot->code),
									.what = so_many(spot->false_times, "false move"), spot, true},
						   row);
		}
	}
	put_remarks(out, "The busiest lines", &busiest, most);
	put_remarks(out, "Falsely shared lines", &falsely_shared, most);
}

void
put_spots(StringInfo out, const Result *result, bool full)
{
	Sections sections = counted_sections(result);

	if (result->patch.count > 0)
		put_changed_spots(out, result, &sections, full ? MANY_REMARKS : FEW_REMARKS);
	else
		put_shared_lines(out, result, &sections, MANY_REMARKS);
}
