/*
 * pages.h
 *	  Virtual memory: the size of a page in use, and page faults on demand.
 */
#ifndef PLATFORM_PAGES_H
#define PLATFORM_PAGES_H

extern void move_to_node(void *pages, size_t size, int node);
extern int node_at(void *address);
extern int64 page_size_at(const void *address);
extern char *map_untouched_page(char *replaced);

#endif /* PLATFORM_PAGES_H */
