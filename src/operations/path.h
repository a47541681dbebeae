/*
 * path.h
 *	  All that you need in order to add one of the server's paths.
 *
 * A path is a few calls into the server that many workers repeat at once, such
 * as "pin a page, lock it, let it go".  Write a step function, and describe it
 * with DEFINE_PATH.  examples/xid_horizon.c is a whole one.  docs/own-workload.md
 * says how to run such a file, and how to add it to paths/ for good.
 *
 * The callbacks run in a background worker that is connected to the caller's
 * database, and inside a transaction.  They may allocate and raise errors.  What
 * a step allocates is freed soon after it.  A step must let go of every lock and
 * pin that it takes; the harness checks that.
 */
#ifndef OPERATIONS_PATH_H
#define OPERATIONS_PATH_H

#include "executor/instrument.h"
#include "storage/block.h"
#include "utils/relcache.h"

/* One worker's view of the path. */
typedef struct PathWorker
{
	int number; /* from 0 */
	int workers;
	void *shared; /* shared_size bytes for all workers, zeroed at first */
	void *state; /* this worker's own, for the path to set */
	const char *argument; /* what follows a colon in the path's name, or NULL */
	Relation relation; /* if the path has "pages" */

	/* What this worker's steps have done so far, by the server's own counters. */
	int64 steps;
	BufferUsage buffers;
	WalUsage wal;

	/* The harness's own. */
	const struct Participant *participant;
	uint64 random;
} PathWorker;

/* "stresses", "stands_for", "step" and "proof" must be given.  DEFINE_PATH fills in the name. */
typedef struct ServerPath
{
	const char *name;
	const char *stresses; /* what one step does, in a phrase */
	const char *stands_for; /* when a real server does that; at most 55 characters */

	/*
	 * The server's files that it stresses most, as in "bufmgr freelist".  A patch to one of
	 * them gets this path if no trace can tell, as for code that runs only in a wait.
	 */
	const char *source_files;

	/* Such as "writes WAL".  A path that has this runs only in a disposable cluster. */
	const char *harm;

	/* Returns why it cannot run on this server, or NULL. */
	const char *(*lacks)(void);

	/* A path that takes an argument has this, which raises an error unless it can be run. */
	void (*accept)(const char *argument);

	Size shared_size;

	/* Its join prepares a statement, and touches no shared memory that its steps will. */
	bool runs_sql;

	/* For a private relation with so many pages, each of which begins with its block number. */
	BlockNumber (*pages)(void);

	void (*set_up)(PathWorker *me); /* in one worker, before any joins */
	void (*join)(PathWorker *me); /* in every worker, before any step */
	void (*enter)(PathWorker *me); /* in every worker, before each stretch of steps */
	void (*step)(PathWorker *me); /* this is what is timed and counted */
	void (*leave)(PathWorker *me); /* in every worker, after each stretch of steps */
	void (*clean_up)(PathWorker *me); /* in one worker, at the end of a run that had no error */

	/*
	 * How the path shows that it did what it says, in words and as a function for
	 * every worker to call at the end.  A patch may rightly change the server's
	 * counters, so false only gives the warning "unproven".  If every step checks
	 * its own result, the words are enough.
	 */
	const char *proof;
	bool (*prove)(PathWorker *me);
} ServerPath;

#define PATH_SYMBOL(path) CppConcat(path_named_, path)
#define DEFINE_PATH(path, ...) \
	extern const ServerPath PATH_SYMBOL(path); \
	const ServerPath PATH_SYMBOL(path) = {.name = #path, __VA_ARGS__}

/* Raises an error unless the server gave the right result.  "otherwise" says what it did then. */
#define require_result(is_right, otherwise) (likely(is_right) ? (void) 0 : wrong_result(otherwise))
extern void wrong_result(const char *what) __attribute__((noreturn));

/* Uniform in [0, bound), and the same in every run with one seed. */
extern uint32 path_random(PathWorker *me, uint32 bound);

/* Commits the transaction, and begins another. */
extern void next_transaction(void);

/* From here on, OIDs can be locked and invalidated as if they were relations'. */
#define FIRST_SCRATCH_OID 4000000000U
#define SCRATCH_OIDS 1024

#endif /* OPERATIONS_PATH_H */
