/*
 * caches.c
 *	  A model of one unbounded cache for each worker.  caches.h defines its words.
 */
#include <stdlib.h>
#include <string.h>

#include "caches.h"
#include "index.h"

int line_size;

static Index lines = INDEX_OF(Line, holders);
static Index sites = {sizeof(Site), sizeof(Site)};
static Line *in_step;

const Site *
intern_site(const Site *site)
{
	return index_entry(&sites, site);
}

static Line *
find_line(uint64_t place)
{
	uint64_t start = place - place % line_size;

	return in_step != NULL && in_step->place == start ? in_step : index_entry(&lines, &start);
}

const Line *
line_at(uint64_t place)
{
	return find_line(place);
}

static bool
is_another(uint16_t who, uint16_t me)
{
	return who != NOBODY && who != me;
}

static void
note_bytes(Line *line, const Record *access, int from, int to)
{
	uint16_t me = access->worker + 1;
	bool writes = access->flags & ACCESS_WRITES;

	for (int byte = from; byte < to; byte++)
	{
		line->is_truly_shared |= is_another(writes ? line->users[byte] : line->writers[byte], me);
		line->users[byte] = is_another(line->users[byte], me) ? SEVERAL : me;
		if (writes)
			line->writers[byte] = is_another(line->writers[byte], me) ? SEVERAL : me;
	}
}

/* Returns true if the line had to come from another cache. */
static bool
take_line(Line *line, const Record *access)
{
	uint64_t only_mine[MOST_TRACED_WORKERS / 64] = {0};
	uint64_t *word = &line->holders[access->worker / 64];
	uint64_t bit = UINT64_C(1) << access->worker % 64;
	bool had_it = *word & bit;
	bool others_have_it;

	*word |= bit;
	if (!(access->flags & ACCESS_WRITES))
		return !had_it && line->last_writer != NOBODY;
	only_mine[access->worker / 64] = bit;
	others_have_it = memcmp(line->holders, only_mine, sizeof(only_mine)) != 0;
	memcpy(line->holders, only_mine, sizeof(only_mine));
	return others_have_it;
}

static void
note_visit(Line *line, const Record *access, const Site *site, uint64_t place)
{
	if (line->visits == NULL)
	{
		line->next_in_step = in_step;
		in_step = line;
	}
	if (line->visits == NULL || access->time > line->last_time + VISIT_GAP)
	{
		Visit *visit = malloc(sizeof(Visit));

		*visit = (Visit){line->visits, site, place};
		line->visits = visit;
	}
	line->last_time = access->time;
}

static void
note_part(const Record *access, const Site *site, uint64_t place, uint64_t end)
{
	Line *line = find_line(place);
	uint16_t me = access->worker + 1;

	note_visit(line, access, site, place);
	note_bytes(line, access, (int) (place - line->place), (int) (end - line->place));
	if (take_line(line, access) && line->moved_by == NULL)
	{
		line->moved_by = site;
		line->moved_at = place;
		line->moved_from = is_another(line->last_writer, me) ? line->last_write : line->last_use;
	}
	if (access->flags & ACCESS_WRITES)
	{
		line->last_writer = me;
		line->last_write = site;
	}

	/* A worker's use of a line that it wrote itself is never the reason for a move. */
	if (line->last_writer != me)
		line->last_use = site;
	if (access->flags & ACCESS_TAKES_LWLOCK)
	{
		line->lwlock = place;
		line->tranche = access->tranche;
	}
}

/* An access may straddle two lines. */
void
note_access(const Record *access)
{
	const Site *site = intern_site(&access->site);
	uint64_t end = access->place + access->size;

	for (uint64_t place = access->place, next; place < end; place = next)
	{
		next = place - place % line_size + line_size;
		note_part(access, site, place, next < end ? next : end);
	}
}

void
finish_step(void (*each)(const Line *line))
{
	for (; in_step != NULL; in_step = in_step->next_in_step)
	{
		each(in_step);
		while (in_step->visits != NULL)
		{
			Visit *visit = in_step->visits;

			in_step->visits = visit->next;
			free(visit);
		}
		in_step->is_truly_shared = false;
		in_step->moved_by = NULL;
	}
}

void
empty_caches(void)
{
	index_clear(&lines);
}
