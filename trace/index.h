/*
 * index.h
 *	  Entries that are found by a key, and kept in the order of their making.
 */
#ifndef TRACE_INDEX_H
#define TRACE_INDEX_H

#include <stddef.h>

/* An entry's key is its first "key_size" bytes, which must have no padding. */
typedef struct Index
{
	size_t key_size;
	size_t entry_size;
	void *tree;
	void **entries;
	size_t count;
} Index;

#define INDEX_OF(Entry, first_after_key) \
	{ \
		offsetof(Entry, first_after_key), sizeof(Entry) \
	}

/* Makes the entry if there is none, with zeros after its key. */
extern void *index_entry(Index *index, const void *key);
extern void index_clear(Index *index);

#endif /* TRACE_INDEX_H */
