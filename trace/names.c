/*
 * names.c
 *	  The names that the server has given to places in shared memory.
 */
#include <inttypes.h>
#include <stdio.h>

#include "index.h"
#include "names.h"

static Index regions = {sizeof(Mark), sizeof(Mark)};
static Index tranches = {offsetof(Mark, address), sizeof(Mark)};

void
note_name(const Mark *mark)
{
	if (mark->kind == MARK_REGION)
		(void) index_entry(&regions, mark);
	else if (mark->kind == MARK_TRANCHE)
		*(Mark *) index_entry(&tranches, mark) = *mark;
}

static bool
covers(const Mark *region, uint64_t place)
{
	return place >= region->address && place < region->address + region->length;
}

const Mark *
region_at(uint64_t place)
{
	const Mark *before = NULL;

	for (size_t i = regions.count; i-- > 0;)
	{
		const Mark *region = regions.entries[i];

		if (covers(region, place))
			return region;
		if (file_of(region->address) == file_of(place) && region->address < place &&
			(before == NULL || region->address > before->address))
			before = region;
	}
	return before;
}

void
print_site(const Site *site)
{
	for (int i = 0; i < SITE_DEPTH; i++)
		printf("%c%" PRIx64, i == 0 ? '\t' : ',', site != NULL ? site->code[i] : 0);
}

/* Begins a line with the fields KIND REGION OFFSET LOCK SITE.  The lock may be NULL. */
void
print_spot(const char *kind, uint64_t place, const char *lock, const Site *site)
{
	const Mark *region = region_at(place);

	fputs(kind, stdout);
	if (region == NULL)
		printf("\tunnamed memory\t%" PRIu64, offset_of(place));
	else
		printf("\t%s%s\t%" PRIu64, covers(region, place) ? "" : "unnamed, after ", region->name,
			   place - region->address);
	printf("\t%s", lock != NULL ? lock : "");
	print_site(site);
}

const char *
tranche_name(uint16_t tranche)
{
	const Mark *known = index_entry(&tranches, &(Mark){MARK_TRANCHE, tranche});

	return *known->name != '\0' ? known->name : "extension";
}
