/*
 * reports.h
 *	  Results as text, CSV and pictures.  "results" is an array of them.
 */
#ifndef CLIENT_REPORTS_H
#define CLIENT_REPORTS_H

#include "json.h"

extern void write_text_report(StringInfo out, const Json *result);
extern void write_side_by_side(StringInfo out, const Json *results);
extern void write_csv(StringInfo out, const Json *results);
extern void write_plot_script(StringInfo out, const Json *results);

/* environment_text.c.  "environments" is an object of name: environment. */
extern void put_environments(StringInfo out, const Json *environments);
extern void add_environment(Json *environments, const char *name, const Json *environment);

#endif /* CLIENT_REPORTS_H */
