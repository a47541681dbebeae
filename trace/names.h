/*
 * names.h
 *	  The names that the server has given to places in shared memory.
 */
#ifndef TRACE_NAMES_H
#define TRACE_NAMES_H

#include "stream.h"

/* Keeps the marks of the kinds that name something, and ignores others. */
extern void note_name(const Mark *mark);

/* A region that has no name of its own is called after the one before it. */
extern const Mark *region_at(uint64_t place);
extern void print_site(const Site *site);
extern void print_spot(const char *kind, uint64_t place, const char *lock, const Site *site);
extern const char *tranche_name(uint16_t tranche);

#endif /* TRACE_NAMES_H */
