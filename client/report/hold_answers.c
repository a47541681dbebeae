/*
 * hold_answers.c
 *	  The answers about exclusive locks: which are new or gone, and for how long each is held.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/text_parts.h"

/* Fewer holds than this, for one operation, are not worth a mention. */
#define LEAST_TIMES 0.1

/* A hold's length must change by both of these to be news. */
#define LEAST_CHANGE 5
#define LEAST_SHARE 0.1

#define MOST_LOCKS_NAMED 3

/* What has been said, so that each lock is spoken of once, for the row that changes most. */
typedef struct Speaker
{
	Points *points;
	Words said;
	const Section *section;
	const char *row;
} Speaker;

static bool
is_spinlock(const Spot *hold)
{
	return same_text(hold->lock, "spinlock") || same_text(hold->lock, "header lock");
}

static const char *
lock_phrase(const Spot *hold)
{
	if (is_in_own_lock(hold))
		return "the lock";
	if (same_text(hold->lock, "header lock") || same_text(hold->lock, "content lock"))
		return psprintf("a buffer's %s", hold->lock);
	if (!is_spinlock(hold))
		return psprintf("the LWLock %s", elided(hold->lock, 40));
	return psprintf("the spinlock %s%s", hold->name != NULL ? "" : "in ",
					elided(hold->name != NULL ? hold->name : hold->region, 60));
}

/* Of that side's holds of the same lock.  Line numbers shift with a patch, so a place is a function. */
static Spot
sum_of_holds(const Section *section, const Spot *like, int side, bool in_same_function)
{
	Spot sum = {0};

	for_each(spot, &section->spots)
	{
		if (spot->side != side || !same_text(spot->kind, "hold") ||
			!same_text(spot->lock, like->lock) ||
			(is_spinlock(like) && !same_text(spot->region, like->region)) ||
			(in_same_function && !same_text(spot->function, like->function)))
			continue;
		sum.times += spot->times;
		sum.instructions += spot->instructions;
		sum.lwlocks_taken += spot->lwlocks_taken;
	}
	return sum;
}

static bool
is_unsaid(Speaker *speaker, const char *topic, const Spot *hold)
{
	int before = speaker->said.count;

	return before < MAX_SPOTS_PER_SECTION &&
		intern_word(&speaker->said,
					psprintf("%s|%s|%s", topic, lock_phrase(hold),
							 printable(speaker->section->version))) == before;
}

static void
note_new_or_gone(Speaker *speaker, const Spot *hold)
{
	double times = sum_of_holds(speaker->section, hold, (int) hold->side, false).times;
	const char *mode = is_spinlock(hold) ? "" : " exclusively";

	if (sum_of_holds(speaker->section, hold, hold->side == 0, false).times > 0 ||
		!is_unsaid(speaker, "new or gone", hold))
		return;
	(void) list_add(
		speaker->points,
		(Point){fmin(times, 1),
				psprintf("A lock is %s: in %s, %s %s takes %s%s.", hold->side == 0 ? "gone" : "new",
						 speaker->row, elided(hold->function, 60),
						 hold->side == 0 ? "no longer" : "now", lock_phrase(hold), mode)});
}

static void
note_nesting(Speaker *speaker, const Spot *hold)
{
	if (hold->side == 1 && is_spinlock(hold) && hold->lwlocks_taken > 0 &&
		sum_of_holds(speaker->section, hold, 0, false).lwlocks_taken == 0 &&
		is_unsaid(speaker, "nesting", hold))
		(void) list_add(
			speaker->points,
			(Point){
				fmin(hold->lwlocks_taken, 1),
				psprintf(
					"In %s, %s now takes an LWLock while it holds %s%s. It may then sleep while others spin.",
					speaker->row, elided(hold->function, 60), lock_phrase(hold),
					same_text(hold->lock, "spinlock") ? "" : ", which is a spinlock")});
}

static void
note_lengths(Speaker *speaker)
{
	Words clauses = {0};
	double size = 0;

	for_each(hold, &speaker->section->spots)
	{
		bool in_function = sum_of_holds(speaker->section, hold, 0, true).times > 0;
		Spot base = sum_of_holds(speaker->section, hold, 0, in_function);
		Spot patch = sum_of_holds(speaker->section, hold, 1, in_function);
		double before = rint(base.instructions / base.times);
		double after = rint(patch.instructions / patch.times);

		if (hold->side != 1 || !same_text(hold->kind, "hold") || patch.times < LEAST_TIMES ||
			!(fabs(after - before) >= fmax(LEAST_CHANGE, LEAST_SHARE * before)) ||
			clauses.count == MOST_LOCKS_NAMED || !is_unsaid(speaker, "length", hold))
			continue;
		size = fmax(size, fabs(after - before) / fmax(after, before));
		(void) list_add(&clauses,
						psprintf("%s %s for %s %sin place of %s", elided(hold->function, 60),
								 psprintf("holds %s", lock_phrase(hold)), as_exact(after),
								 clauses.count == 0 ? "instructions " : "", as_exact(before)));
	}
	if (clauses.count > 0)
		(void) list_add(
			speaker->points,
			(Point){size, psprintf("In %s, %s.", speaker->row, joined(&clauses, "; "))});
}

void
add_hold_points(Points *points, const Result *result)
{
	Sections sections = counted_sections(result);
	Speaker speaker = {points};

	for_each(section, &sections)
	{
		if (isnan(counts_of(*section, 1)->instructions))
			continue;
		speaker.section = *section;
		speaker.row = counted_label(result, *section);
		for_each(spot, &(*section)->spots)
		{
			if (!same_text(spot->kind, "hold") || spot->times < LEAST_TIMES)
				continue;
			note_new_or_gone(&speaker, spot);
			note_nesting(&speaker, spot);
		}
		note_lengths(&speaker);
	}
}
