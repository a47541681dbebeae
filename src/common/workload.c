/*
 * workload.c
 *	  A workload's fields: their defaults, and their values as text.
 */
#include "common/base.h"

#include "common/shortest_dec.h"

#include "common/names.h"
#include "common/workload.h"
#include "common/features.h"

const WorkloadField workload_fields[] = {
#define WORKLOAD_FIELD(name, type, least, most, tight, ring, use, showing, meaning) \
	{#name,			FIELD_##type, offsetof(Workload, name), least,	most, \
	 {tight, ring}, USED_##use,	  SHOWN_##showing,			meaning},
#include "common/workload_fields.h"
#undef WORKLOAD_FIELD
	{NULL}};

/* In the order of their enums. */
static const char *const patterns[] = {"tight", "pipelined", "ring", NULL};
static const char *const stalls[] = {"none", "yield", "sleep", "fault", NULL};

/* A word's index modulo 2 is its value. */
static const char *const truths[] = {"false", "true", "off", "on", "no", "yes", "0", "1", NULL};

/* Returns NULL if there is none of that name. */
const WorkloadField *
find_workload_field(const char *name)
{
	for (const WorkloadField *field = workload_fields; field->name; field++)
		if (strcmp(name, field->name) == 0)
			return field;
	return NULL;
}

/* Returns the words that the field takes, or NULL if it is not of that sort. */
const char *const *
field_choices(const WorkloadField *field)
{
	if (field->type == FIELD_BOOL)
		return truths;
	return field->type == FIELD_PATTERN ? patterns : field->type == FIELD_STALL ? stalls : NULL;
}

Workload
default_workload(Pattern pattern)
{
	Workload workload = {0};

	for (const WorkloadField *field = workload_fields; field->name; field++)
		if (!field_may_stay_open(field))
			set_field_text(&workload, field, field->defaults[pattern != PATTERN_TIGHT]);
	workload.pattern = pattern;
	return workload;
}

void
set_field_number(Workload *workload, const WorkloadField *field, double number)
{
	void *place = (char *) workload + field->offset;

	Assert(field->type != FIELD_TEXT);
	if (field->type == FIELD_FLOAT8)
		*(double *) place = number;
	else if (field->type == FIELD_INT8)
		*(int64 *) place = (int64) number;
	else if (field->type == FIELD_BOOL)
		*(bool *) place = (int) number % 2 == 1;
	else
		*(int32 *) place = (int32) number;
}

double
field_number(const Workload *workload, const WorkloadField *field)
{
	const void *place = (const char *) workload + field->offset;

	Assert(field->type != FIELD_TEXT);
	if (field->type == FIELD_FLOAT8)
		return *(const double *) place;
	if (field->type == FIELD_INT8)
		return (double) *(const int64 *) place;
	return field->type == FIELD_BOOL ? *(const bool *) place : *(const int32 *) place;
}

/* Returns false if the field takes no such value.  Free text is not copied. */
bool
set_field_text(Workload *workload, const WorkloadField *field, const char *text)
{
	double number;

	if (field->type == FIELD_TEXT)
	{
		*(const char **) ((char *) workload + field->offset) = text;
		return (double) strlen(text) <= field->most;
	}
	if (field_choices(field) != NULL)
	{
		number = find_name(text, field_choices(field));
		if (number < 0)
			return false;
	}
	else
	{
		char *end;

		number =
			field->type == FIELD_FLOAT8 ? strtod(text, &end) : (double) strtoll(text, &end, 10);
		if (end == text || *end != '\0' || !(number >= field->least && number <= field->most))
			return false;
	}
	set_field_number(workload, field, number);
	return true;
}

/* Returns NULL for a field that is left open. */
const char *
field_text(const Workload *workload, const WorkloadField *field)
{
	double number;

	if (field->type == FIELD_TEXT)
		return *(const char *const *) ((const char *) workload + field->offset);
	number = field_number(workload, field);
	if (field_choices(field) != NULL)
		return field_choices(field)[(int) number];
	if (number == 0 && field_may_stay_open(field))
		return NULL;
	return field->type == FIELD_FLOAT8 ? double_to_shortest_decimal(number)
									   : psprintf("%.0f", number);
}

bool
field_differs(const Workload *one, const Workload *other, const WorkloadField *field)
{
	if (field->type == FIELD_TEXT)
		return strcmp(field_text(one, field), field_text(other, field)) != 0;
	return field_number(one, field) != field_number(other, field);
}

static bool
field_is_used(const Workload *workload, const WorkloadField *field)
{
	const bool used[] = {
		[USED_ALWAYS] = true,
		[USED_WITH_THINKING] = workload->think_ns > 0,
		[USED_IN_A_RING] = workload->pattern != PATTERN_TIGHT,
		[USED_WITH_A_STALL] = workload->stall != STALL_NONE,
		[USED_WITH_A_SLEEP] = workload->stall == STALL_SLEEP,
	};

	return used[field->use];
}

bool
field_is_worth_showing(const Workload *workload, const WorkloadField *field)
{
	Workload usual;

	if (field->showing != SHOWN_IF_CHANGED)
		return field->showing == SHOWN_IF_USED && field_is_used(workload, field);
	usual = default_workload(workload->pattern);
	return field_differs(workload, &usual, field);
}

/* This is no error, as a control is often the same workload without its stall. */
bool
workload_has_unused_field(const Workload *workload)
{
	Workload usual = default_workload(workload->pattern);

	for (const WorkloadField *field = workload_fields; field->name; field++)
		if (!field_is_used(workload, field) && field_differs(workload, &usual, field))
			return true;
	return false;
}

bool
field_suits_paths(const WorkloadField *field)
{
	static const char *const meaningful[] = {"think_ns", "think_jitter_pct", "loops_per_us",
											 "pin",		 "sample_waits",	 NULL};

	return find_name(field->name, meaningful) >= 0;
}
