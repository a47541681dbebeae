/*
 * timing.h
 *	  How long rows take, and how long a command may.
 */
#ifndef CATALOGUE_TIMING_H
#define CATALOGUE_TIMING_H

#include "catalogue/questions.h"
#include "common/experiment.h"

/* A profile has so many passes, in each of which a side runs this long.  It takes about so long in all. */
#define PROFILE_PASSES 6
#define PROFILE_PASS_NS (600 * NANOS_PER_MS)
#define WHOLE_PROFILE_NS (20 * NANOS_PER_SEC)

/* For each row of a section of that type, if the options leave that open. */
extern double usual_seconds(SectionType type);

extern Row planner_row(SectionType type, int workers, int side_count);
extern Levels pgbench_levels(const Options *options, int cpus);

/* That of the options, or else the default of the tool that started us; 0 if there is none. */
extern double time_budget_for(const Options *options, const Questions *questions);

/* Exits if a patch's rows and the set-up of their servers cannot fit into --time-budget. */
extern void check_time_budget(const Options *options, const Questions *questions);

#endif /* CATALOGUE_TIMING_H */
