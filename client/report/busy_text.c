/*
 * busy_text.c
 *	  What it costs to wait for a busy lock, to withdraw from its queue, and to release it.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/table.h"
#include "report/text_parts.h"

static const struct
{
	const char *stage;
	const char *phrase;
} stages[] = {{"wait", "one more that waits"},
			  {"withdrawal", "one that queues and withdraws"},
			  {"release", "a release"}};

/* The scenes with the fewest and with the most waiting; NULL if there are none. */
typedef struct Scenes
{
	const BusyCost *few;
	const BusyCost *many;
} Scenes;

static Scenes
scenes_of(const Section *section, const char *stage, int side)
{
	Scenes scenes = {0};

	for_each(cost, &section->busy)
	{
		if (cost->side != side || !same_text(cost->stage, stage))
			continue;
		if (scenes.few == NULL || cost->waiters < scenes.few->waiters)
			scenes.few = cost;
		if (scenes.many == NULL || cost->waiters > scenes.many->waiters)
			scenes.many = cost;
	}
	return scenes;
}

static double
growth_of(Scenes scenes)
{
	return (scenes.many->instructions - scenes.few->instructions) /
		fmax(scenes.many->waiters - scenes.few->waiters, 1);
}

static const char *
as_pair(double before, double after)
{
	return strcmp(as_exact(before), as_exact(after)) == 0
		? as_exact(before)
		: psprintf("%s>%s", as_exact(before), as_exact(after));
}

static const char *
change_at_busy_lock(Scenes before, Scenes after, const char *phrase)
{
	StringInfo text = makeStringInfo();

	if (before.many == NULL || after.many == NULL ||
		(before.many->instructions == after.many->instructions &&
		 before.many->atomics == after.many->atomics))
		return NULL;
	appendStringInfo(text, "%s runs %s instructions", phrase,
					 as_pair(before.many->instructions, after.many->instructions));
	if (before.many->atomics != after.many->atomics)
		appendStringInfo(text, " and %s atomics",
						 as_pair(before.many->atomics, after.many->atomics));
	if (growth_of(before) != growth_of(after))
		appendStringInfo(text, ", which grows by %s for each of the %s waiting",
						 as_pair(growth_of(before), growth_of(after)),
						 as_exact(after.many->waiters));
	return text->data;
}

void
put_busy_answers(StringInfo out, const Result *result, const Sections *sections)
{
	for_each(section, sections)
	{
		Words changes = {0};

		for (size_t i = 0; i < lengthof(stages); i++)
		{
			Scenes before = scenes_of(*section, stages[i].stage, 0);
			Scenes after = scenes_of(*section, stages[i].stage, 1);
			const char *change = change_at_busy_lock(before, after, stages[i].phrase);

			if (change != NULL)
				(void) list_add(&changes, change);
		}
		if (changes.count > 0)
			put_answer(out,
					   psprintf("If the lock of %s is busy, %s.", counted_label(result, *section),
								joined(&changes, "; ")));
	}
}

/* A side that is missing repeats the base's, so that it shows as no change. */
void
put_busy_table(StringInfo out, const Result *result, const Section *section)
{
	Table table = {.named = true, .key_columns = 2};

	add_table_row(&table, psprintf("%s, when busy", counted_label(result, section)), "waiting",
				  "instr.", "atomics", "per waiter");
	for (size_t i = 0; i < lengthof(stages); i++)
	{
		Scenes before = scenes_of(section, stages[i].stage, 0);
		Scenes after = scenes_of(section, stages[i].stage, 1);

		if (before.many == NULL)
			continue;
		if (after.many == NULL)
			after = before;
		add_table_row(&table, stages[i].phrase, as_exact(before.many->waiters),
					  as_pair(before.many->instructions, after.many->instructions),
					  as_pair(before.many->atomics, after.many->atomics),
					  as_pair(growth_of(before), growth_of(after)));
	}
	if (table.rows.count == 1)
		return;
	end_line(out);
	put_table(out, &table);
}
