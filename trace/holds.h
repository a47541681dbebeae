/*
 * holds.h
 *	  Finds in a step's accesses for how many instructions it holds each exclusive lock.
 */
#ifndef TRACE_HOLDS_H
#define TRACE_HOLDS_H

#include "stream.h"

/* Keeps the marks that describe locks, and ignores others. */
extern void note_lock_bit(const Mark *mark);

extern void follow_holds(const Record *access);
extern void drop_open_holds(void);

/* Prints what has been found, and forgets it. */
extern void print_holds(double steps);

#endif /* TRACE_HOLDS_H */
