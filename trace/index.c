/*
 * index.c
 *	  Entries that are found by a key, and kept in the order of their making.
 */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "index.h"

/* tsearch() passes its comparison nothing but the two keys. */
static size_t key_size;

static int
compare_keys(const void *one, const void *other)
{
	return memcmp(one, other, key_size);
}

static void *
or_exit(void *memory)
{
	if (memory != NULL)
		return memory;
	perror("the model of caches");
	exit(1);
}

void *
index_entry(Index *index, const void *key)
{
	void **found;
	void *entry;

	key_size = index->key_size;
	found = tfind(key, &index->tree, compare_keys);
	if (found != NULL)
		return *found;
	entry = memcpy(or_exit(calloc(1, index->entry_size)), key, key_size);
	or_exit(tsearch(entry, &index->tree, compare_keys));
	if ((index->count & (index->count - 1)) == 0)
		index->entries = or_exit(realloc(index->entries, (2 * index->count + 1) * sizeof(void *)));
	return index->entries[index->count++] = entry;
}

void
index_clear(Index *index)
{
	key_size = index->key_size;
	while (index->count > 0)
	{
		tdelete(index->entries[--index->count], &index->tree, compare_keys);
		free(index->entries[index->count]);
	}
}
