/*
 * workload.h
 *	  What the workers do round the lock.
 */
#ifndef COMMON_WORKLOAD_H
#define COMMON_WORKLOAD_H

typedef enum Pattern
{
	PATTERN_TIGHT, /* workers only take the lock */
	PATTERN_PIPELINED, /* once for each message in a ring that is kept full */
	PATTERN_RING /* the same with one message under way */
} Pattern;

/* What a holder does now and then before it releases the lock. */
typedef enum Stall
{
	STALL_NONE,
	STALL_YIELD,
	STALL_SLEEP,
	STALL_FAULT
} Stall;

#define C_TYPE_TEXT const char *
#define C_TYPE_INT4 int32
#define C_TYPE_INT8 int64
#define C_TYPE_FLOAT8 double
#define C_TYPE_BOOL bool
#define C_TYPE_PATTERN Pattern
#define C_TYPE_STALL Stall

/* loops_per_us is 0 until calibrated; spins_per_delay is 0 if it adapts. */
typedef struct Workload
{
#define WORKLOAD_FIELD(name, type, ...) C_TYPE_##type name;
#include "common/workload_fields.h"
#undef WORKLOAD_FIELD
} Workload;

/* The first three are text in SQL. */
typedef enum FieldType
{
	FIELD_TEXT,
	FIELD_PATTERN,
	FIELD_STALL,
	FIELD_INT4,
	FIELD_INT8,
	FIELD_FLOAT8,
	FIELD_BOOL
} FieldType;

/* When a field has an effect. */
typedef enum FieldUse
{
	USED_ALWAYS,
	USED_WITH_THINKING,
	USED_IN_A_RING,
	USED_WITH_A_STALL,
	USED_WITH_A_SLEEP
} FieldUse;

/* When a report mentions a field. */
typedef enum FieldShowing
{
	SHOWN_NEVER,
	SHOWN_IF_CHANGED,
	SHOWN_IF_USED
} FieldShowing;

typedef struct WorkloadField
{
	const char *name;
	FieldType type;
	size_t offset;
	double least;
	double most;
	const char *defaults[2]; /* for tight, and for a ring */
	FieldUse use;
	FieldShowing showing;
	const char *meaning;
} WorkloadField;

/* Ends with a NULL name. */
extern const WorkloadField workload_fields[];

#define field_is_text(field) ((field)->type <= FIELD_STALL)
#define field_may_stay_open(field) ((field)->defaults[0] == NULL)

extern const WorkloadField *find_workload_field(const char *name);
extern const char *const *field_choices(const WorkloadField *field);
extern Workload default_workload(Pattern pattern);

extern bool set_field_text(Workload *workload, const WorkloadField *field, const char *text);
extern void set_field_number(Workload *workload, const WorkloadField *field, double number);
extern const char *field_text(const Workload *workload, const WorkloadField *field);
extern double field_number(const Workload *workload, const WorkloadField *field);

extern bool field_differs(const Workload *one, const Workload *other, const WorkloadField *field);
extern bool field_is_worth_showing(const Workload *workload, const WorkloadField *field);
extern bool workload_has_unused_field(const Workload *workload);

/* Whether it means anything where the server chooses what is held, and for how long. */
extern bool field_suits_paths(const WorkloadField *field);

#endif /* COMMON_WORKLOAD_H */
