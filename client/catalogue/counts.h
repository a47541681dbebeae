/*
 * counts.h
 *	  Which operations the tracer is to count, and how its findings get into a result.
 */
#ifndef CATALOGUE_COUNTS_H
#define CATALOGUE_COUNTS_H

#include "catalogue/questions.h"

/* One side's operation, as the tracer is asked for it. */
typedef struct Traced
{
	int server;
	const char *name; /* NULL if the question cannot be counted */
	bool shared;
} Traced;

extern Traced traced_side(const Options *options, const Question *question, int side);

/* These do nothing if the tool has no trace of the question. */
extern void set_counts(ResultRow *row, const Options *options, const Question *question, Pair pair);
extern void add_count_details(Section *section, const Options *options, const Question *question,
							  int candidate);

#endif /* CATALOGUE_COUNTS_H */
