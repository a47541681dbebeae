/*
 * schemas.h
 *	  Schemas for the set-ups of SQL paths, which only a disposable cluster has.
 */
#ifndef SCRATCH_SCHEMAS_H
#define SCRATCH_SCHEMAS_H

/* Makes one for the current role, and returns the number in its name.  Needs a transaction. */
extern Oid make_scratch_schema(void);
extern char *scratch_schema_name(Oid number);

/* These are about the current database.  The second must be called outside any transaction. */
extern bool has_scratch_schemas(void);
extern void remove_scratch_schemas(void);

#endif /* SCRATCH_SCHEMAS_H */
