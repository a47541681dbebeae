/*
 * server_needs.h
 *	  What the rows need of the clusters that a tool starts for them.
 */
#ifndef CATALOGUE_SERVER_NEEDS_H
#define CATALOGUE_SERVER_NEEDS_H

#include "catalogue/questions.h"

/* Each is NAME=VALUE.  A tool leaves out those that a server lacks, and adds the user's. */
extern Words settings_for_one_server(const Options *options);
extern Words settings_for_instances(const Options *options, const Questions *questions);
extern Words settings_for_paths(const Options *options);
extern Words settings_for_tracing(void);

/* Of pgbench's tables, or 0. */
extern int scale_for(const Options *options, const Questions *questions);

/* Of all sides' instances and templates. */
extern double instances_disk_bytes(const Options *options, const Questions *questions);

#endif /* CATALOGUE_SERVER_NEEDS_H */
