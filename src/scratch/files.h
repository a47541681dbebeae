/*
 * files.h
 *	  Relations that no catalog knows of, for the paths that need only pages.
 */
#ifndef SCRATCH_FILES_H
#define SCRATCH_FILES_H

#include "storage/block.h"
#include "utils/relcache.h"

/* OIDs just below 10000 are kept for the catalogs of patches in development. */
#define SCRATCH_DATABASE 9999

/* These are called inside a transaction.  Each page begins with its block number. */
extern Oid make_scratch_file(BlockNumber pages);
extern Relation open_scratch_relation(Oid file_number);
extern void close_scratch_relation(Relation relation);

/* This needs neither a transaction nor a database, but nobody may hold a pin. */
extern void remove_scratch_files(void);

#endif /* SCRATCH_FILES_H */
