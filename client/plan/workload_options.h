/*
 * workload_options.h
 *	  The workload's fields as options: hold_ns is --hold-ns.
 */
#ifndef PLAN_WORKLOAD_OPTIONS_H
#define PLAN_WORKLOAD_OPTIONS_H

#include "common/workload.h"
#include "support/list.h"

/* A field, and one valid value for it or a list of them. */
typedef struct Setting
{
	const WorkloadField *field;
	Words values;
} Setting;

/* Of several for one field, the last counts. */
typedef LIST_OF(Setting) Settings;

extern char *field_option(const WorkloadField *field);
extern bool is_switch_value(const char *text);

/* These exit if the text is not valid. */
extern void add_setting(Settings *settings, const WorkloadField *field, const char *text);
extern void add_assignments(Settings *settings, const char *text, const char *separators);

extern Settings overlay_settings(const Settings *base, const Settings *changes);
extern Settings with_assignments(const Settings *base, const char *assignments);
extern void add_lock_variants(Words *locks, const char *name, int most);
extern double count_workloads(const Settings *settings);
extern Workload nth_workload(const Settings *settings, int n, const char *tight_pin);

#endif /* PLAN_WORKLOAD_OPTIONS_H */
