/*
 * scratch.h
 *	  The files and schemas that paths work on, and their removal.
 */
#ifndef OPERATIONS_SCRATCH_H
#define OPERATIONS_SCRATCH_H

#include "storage/block.h"
#include "utils/relcache.h"

/* The leader holds this through a round of paths, across commits too. */
extern void claim_scratch(void);
extern void release_scratch(void);

/* These are called outside any transaction, by a process that is connected to the database. */
extern void prepare_scratch(void);
extern void remove_scratch(void);

/* These are called inside one. */
extern Oid new_scratch_file_number(void);
extern Relation open_scratch_relation(Oid file_number);
extern void fill_scratch_relation(Relation relation, BlockNumber pages);
extern void close_scratch_relation(Relation relation);
extern char *scratch_schema(int side);

#endif /* OPERATIONS_SCRATCH_H */
