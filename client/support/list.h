/*
 * list.h
 *	  Typed arrays that grow.  An empty list is all zeros.
 *
 * Lists are never freed, like most of what this short-lived program allocates.
 */
#ifndef SUPPORT_LIST_H
#define SUPPORT_LIST_H

#define LIST_OF(type) \
	struct \
	{ \
		int count; \
		type *items; /* NOLINT(bugprone-macro-parentheses) */ \
	}

typedef LIST_OF(const char *) Words;
typedef LIST_OF(double) Numbers;

/* The room doubles whenever the count is a power of two. */
static inline void *
with_room_for_more(void *items, int count, size_t size)
{
	return (count & (count - 1)) == 0 ? pg_realloc(items, Max(2 * (size_t) count, 1) * size)
									  : items;
}

/* Returns a pointer to the new item, which is good until the next is added. */
#define list_add(list, ...) \
	((list)->items = with_room_for_more((list)->items, (list)->count, sizeof(*(list)->items)), \
	 (list)->items[(list)->count] = (__VA_ARGS__), &(list)->items[(list)->count++])

#define for_each(item, list) \
	for (__typeof__(*(list)->items) *(item) = (list)->items; \
		 (item) != NULL && (item) < (list)->items + (list)->count; (item)++)

#define list_append(list, more) \
	do \
	{ \
		for_each(appended, more) \
			(void) list_add(list, *appended); \
	} while (0)

#define list_sort(list, compare) \
	((list)->count > 1 ? qsort((list)->items, (list)->count, sizeof(*(list)->items), compare) \
					   : (void) 0)

/* Returns the word's position, or -1. */
static inline int
find_word(const Words *words, const char *word)
{
	for (int i = 0; i < words->count; i++)
		if (strcmp(words->items[i], word) == 0)
			return i;
	return -1;
}

/* Adds the word unless it is there already, and returns its position. */
static inline int
intern_word(Words *words, const char *word)
{
	if (find_word(words, word) < 0)
		(void) list_add(words, word);
	return find_word(words, word);
}

extern const char *joined(const Words *words, const char *separator);
extern const char *some_of(const Words *words, int most);

/* "words" has spaces between them. */
extern bool lists_word(const char *words, const char *word);

#endif /* SUPPORT_LIST_H */
