/*
 * workload_options.h
 *	  The workload's fields as options: hold_ns is --hold-ns.
 */
#ifndef CLIENT_WORKLOAD_OPTIONS_H
#define CLIENT_WORKLOAD_OPTIONS_H

#include "json.h"

typedef struct WorkloadField
{
	const char *name;
	const char *sql_type;
	double least;
	double most;
	const char *meaning;
} WorkloadField;

/* Ends with a NULL name. */
extern const WorkloadField workload_fields[];

extern char *field_option(const WorkloadField *field);
extern bool field_is_switch(const WorkloadField *field);
extern bool is_switch_value(const char *text);
extern const WorkloadField *find_field(const char *name);
extern const char *checked_number(const char *option, const char *value, double least, double most,
								  bool whole);
extern void set_field(Json *workload, const WorkloadField *field, const char *value);
extern void set_field_by_assignment(Json *workload, const char *assignment);
extern Json *overlay_fields(const Json *base, const Json *changes);

#endif /* CLIENT_WORKLOAD_OPTIONS_H */
