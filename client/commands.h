/*
 * commands.h
 *	  The commands that measure.  Each returns its result, marked complete
 *	  unless an error or Ctrl-C cut it short.
 */
#ifndef CLIENT_COMMANDS_H
#define CLIENT_COMMANDS_H

#include "session.h"

/* One call of spinlock_compare for each of some worker counts. */
typedef struct Comparison
{
	const char *question; /* may be NULL */
	const char *baseline;
	const char *candidate;
	const char *workload;
	const char *candidate_workload;
	Counts counts;
} Comparison;

extern Json *measure_run(Options *options);
extern Json *measure_sweep(Options *options);
extern Json *measure_compare(Options *options);
extern Json *measure_survey(Options *options);
extern Json *measure_servers(Options *options);

extern Json *run_comparisons(Session *session, const Options *options,
							 const Comparison *comparisons, int count, double usual_duration,
							 bool few_slots);

/* Starting and ending one worker, with room to spare. */
#define SECONDS_PER_WORKER 0.0015

#endif /* CLIENT_COMMANDS_H */
