/*
 * workload_options.c
 *	  The workload's fields as options.  The server has the last word on their
 *	  values; we check what we can, to name the option at fault.
 */
#include "postgres_fe.h"

#include "errors.h"
#include "workload_options.h"

const WorkloadField workload_fields[] = {
#define WORKLOAD_FIELD(name, type, least, most, meaning) {#name, #type, least, most, meaning},
#include "harness/workload_fields.h"
#undef WORKLOAD_FIELD
	{NULL}};

char *
field_option(const WorkloadField *field)
{
	char *option = pg_strdup(field->name);

	for (char *c = option; (c = strchr(c, '_')) != NULL;)
		*c = '-';
	return option;
}

bool
field_is_switch(const WorkloadField *field)
{
	return strcmp(field->sql_type, "BOOL") == 0;
}

bool
is_switch_value(const char *text)
{
	static const char *const words[] = {"on", "off", "true", "false", "yes", "no", "1", "0"};

	for (size_t i = 0; i < lengthof(words); i++)
		if (pg_strcasecmp(text, words[i]) == 0)
			return true;
	return false;
}

/* By either spelling; NULL if there is none. */
const WorkloadField *
find_field(const char *name)
{
	for (const WorkloadField *field = workload_fields; field->name; field++)
		if (strcmp(name, field->name) == 0 || strcmp(name, field_option(field)) == 0)
			return field;
	return NULL;
}

/* Returns the value, if it is a number in range. */
const char *
checked_number(const char *option, const char *value, double least, double most, bool whole)
{
	char *end;
	double number = whole ? (double) strtoll(value, &end, 10) : strtod(value, &end);

	if (end == value || *end != '\0' || !(number >= least && number <= most))
		fail("--%s must be a %snumber from %.15g to %.15g, not \"%s\"", option,
			 whole ? "whole " : "", least, most, value);
	return value;
}

void
set_field(Json *workload, const WorkloadField *field, const char *value)
{
	Json *earlier = json_get(workload, field->name);

	if (field_is_switch(field) && !is_switch_value(value))
		fail("--%s must be on or off, not \"%s\"", field_option(field), value);
	if (!field_is_switch(field) && strcmp(field->sql_type, "TEXT") != 0)
		checked_number(field_option(field), value, field->least, field->most,
					   strcmp(field->sql_type, "FLOAT8") != 0);
	if (earlier != NULL)
		earlier->text = value;
	else
		json_add_string(workload, field->name, value);
}

/* From "hold_ns=100". */
void
set_field_by_assignment(Json *workload, const char *assignment)
{
	size_t name_length = strcspn(assignment, "=");
	const WorkloadField *field = find_field(pnstrdup(assignment, name_length));

	if (field == NULL || assignment[name_length] != '=')
		fail_usage("\"%s\" is not FIELD=VALUE with a workload field", assignment);
	set_field(workload, field, assignment + name_length + 1);
}

Json *
overlay_fields(const Json *base, const Json *changes)
{
	Json *result = json_new(JSON_OBJECT, NULL);

	for (const Json *field = json_first(base); field; field = field->next)
		if (json_get(changes, field->key) == NULL)
			json_add_string(result, field->key, field->text);
	for (const Json *field = json_first(changes); field; field = field->next)
		json_add_string(result, field->key, field->text);
	return result;
}
