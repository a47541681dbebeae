/*
 * caches.h
 *	  A model of one unbounded cache for each worker.
 *
 * A line MOVES in a step if the worker reads it after another has written it, or writes
 * it while another has it.  However often that happens in a step, it counts once.
 *
 * The move is FALSE if no other worker has ever written a byte that the step uses, or
 * used a byte that the step writes.  Padding would then have avoided it.
 *
 * A VISIT is an access that comes more than VISIT_GAP instructions after the step's last
 * one to that line.  Steps in turn move a line once, but when all workers run at once,
 * each visit may have to fetch it again.
 */
#ifndef TRACE_CACHES_H
#define TRACE_CACHES_H

#include "stream.h"

#define VISIT_GAP 10

/* Who has used a byte: nobody, the worker of that number plus one, or several. */
#define NOBODY 0
#define SEVERAL UINT16_MAX

typedef struct Visit
{
	struct Visit *next;
	const Site *site;
	uint64_t place;
} Visit;

typedef struct Line
{
	uint64_t place; /* of its first byte */
	uint64_t holders[MOST_TRACED_WORKERS / 64];
	uint16_t last_writer; /* a worker's number plus one */
	const Site *last_write;
	const Site *last_use;
	uint16_t writers[LONGEST_CACHE_LINE];
	uint16_t users[LONGEST_CACHE_LINE];
	uint64_t lwlock; /* the place of the state of the LWLock that was last taken in it, or 0 */
	uint16_t tranche;

	/* The rest is about the step under way. */
	struct Line *next_in_step;
	uint64_t last_time;
	Visit *visits; /* the latest first */
	bool is_truly_shared;
	const Site *moved_by; /* NULL unless it has moved */
	const Site *moved_from; /* the other worker's access that made that necessary */
	uint64_t moved_at; /* the place of our access */
} Line;

extern int line_size;

extern void note_access(const Record *access);

/* Calls "each" for every line that the step has used. */
extern void finish_step(void (*each)(const Line *line));

extern const Line *line_at(uint64_t place);

/* Sites that are equal get the same pointer. */
extern const Site *intern_site(const Site *site);
extern void empty_caches(void);

#endif /* TRACE_CACHES_H */
