/*
 * phrases.c
 *	  How figures, workloads and warnings are worded in every kind of report.
 */
#include "postgres_fe.h"

#include <math.h>

#include "layout.h"
#include "phrases.h"
#include "result.h"
#include "workload_options.h"

#define MOST_NOTES 99

static const char *
scaled(double value, int digits, const char *const units[4])
{
	int unit = 0;

	if (isnan(value))
		return "-";
	for (; unit < 3 && fabs(value) >= 999.5; unit++)
		value /= 1000;
	return psprintf("%.*g%s", digits, value, units[unit]);
}

const char *
as_count(double value)
{
	return scaled(value, 4, (const char *[]){"", "k", "M", "G"});
}

const char *
as_time(double nanoseconds)
{
	return scaled(nanoseconds, 3, (const char *[]){"ns", "us", "ms", "s"});
}

const char *
as_change(double percent)
{
	if (isnan(percent))
		return "-";
	if (fabs(percent) >= 1e5)
		return psprintf("%+.0e%%", percent);
	return psprintf("%+.*f%%", fabs(percent) < 10 ? 2 : fabs(percent) < 100 ? 1 : 0, percent);
}

const char *
as_decimal(double value)
{
	return isnan(value) ? "-" : psprintf("%.2f", value);
}

const char *
change_interval(const Json *row)
{
	return psprintf("%s..%s", as_change(json_number(row, "low_pct")),
					as_change(json_number(row, "high_pct")));
}

const char *
count_heading(const Json *section)
{
	return strcmp(json_text(section, "type"), "pgbench") == 0 ? "clients" : "workers";
}

/* What was measured, without the question behind it. */
const char *
section_subject(const Json *section)
{
	if (strcmp(json_text(section, "type"), "compare") != 0)
		return json_text(section, "title");
	return psprintf("%s -> %s", json_text(first_row(section), "baseline"),
					json_text(first_row(section), "candidate"));
}

/* Whether a reader would miss this field, given the rest of the workload. */
static bool
field_matters(const Json *workload, const char *name)
{
	static const char *const idle[][2] = {
		{"think_jitter_pct", "0"}, {"cache_lines", "0"}, {"colocate", "true"},	  {"locks", "1"},
		{"shared_pct", "0"},	   {"batch", "1"},		 {"spins_per_delay", ""}, {"stall", "none"},
		{"sample_waits", "false"}};

	for (size_t i = 0; i < lengthof(idle); i++)
		if (strcmp(name, idle[i][0]) == 0)
			return strcmp(json_text(workload, name), idle[i][1]) != 0;
	if (strcmp(name, "queue_size") == 0 || strcmp(name, "message") == 0)
		return strcmp(json_text(workload, "pattern"), "tight") != 0;
	if (strcmp(name, "stall_every") == 0)
		return strcmp(json_text(workload, "stall"), "none") != 0;
	if (strcmp(name, "stall_us") == 0)
		return strcmp(json_text(workload, "stall"), "sleep") == 0;
	return strcmp(name, "loops_per_us") != 0;
}

static void
add_field(StringInfo phrase, const Json *workload, const char *name)
{
	const char *value = json_text(workload, name);

	if (strlen(value) > 40)
		appendStringInfo(phrase, " %s=(%zu bytes)", name, strlen(value));
	else
		appendStringInfo(phrase, " %s=%s", name, value);
}

/* "" if the section has no workload of ours. */
const char *
workload_phrase(const Json *section)
{
	const Json *workload = json_get(first_row(section), "workload");
	const Json *candidate = json_get(first_row(section), "candidate_workload");
	const char *lead = "; candidate:";
	StringInfoData phrase;

	if (workload == NULL)
		return "";
	initStringInfo(&phrase);
	appendStringInfoString(&phrase, json_text(workload, "pattern"));
	for (const WorkloadField *field = workload_fields + 1; field->name; field++)
		if (field_matters(workload, field->name))
			add_field(&phrase, workload, field->name);
	for (const WorkloadField *field = workload_fields; candidate && field->name; field++)
	{
		if (strcmp(json_text(workload, field->name), json_text(candidate, field->name)) == 0)
			continue;
		appendStringInfoString(&phrase, lead);
		add_field(&phrase, candidate, field->name);
		lead = "";
	}
	return phrase.data;
}

const char *
fact_or_unknown(const Json *environment, const char *name)
{
	return *json_text(environment, name) ? json_text(environment, name) : "unknown";
}

/* The numbers of the row's warnings, such as "1,3". */
const char *
note_marks(Json *notes, const Json *result, const Json *row)
{
	StringInfoData marks;

	initStringInfo(&marks);
	for (const Json *code = json_first(json_get(row, "warnings")); code; code = code->next)
	{
		int number = 1;

		if (json_get(notes, code->text) == NULL && json_count(notes) < MOST_NOTES)
			json_add_string(notes, code->text, json_text(json_get(result, "warnings"), code->text));
		for (const Json *note = json_first(notes); note && strcmp(note->key, code->text) != 0;
			 note = note->next)
			number++;
		appendStringInfo(&marks, "%s%d", marks.len > 0 ? "," : "", number);
	}
	return marks.data;
}

void
put_notes(StringInfo out, const Json *notes)
{
	int number = 1;

	if (json_first(notes) != NULL)
		appendStringInfoString(out, "\nNotes\n");
	for (const Json *note = json_first(notes); note; note = note->next)
		put_wrapped(out, psprintf("%3d. ", number++), psprintf("%s: %s", note->key, note->text));
}
