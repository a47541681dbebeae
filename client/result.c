/*
 * result.c
 *	  The document that holds a command's results.
 */
#include "postgres_fe.h"

#include <time.h>

#include "result.h"

Json *
new_result(const Options *options, Json *environment, Json *warning_texts)
{
	Json *result = json_new(JSON_OBJECT, NULL);
	time_t now = time(NULL);
	char started[32];

	strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
	json_add_string(result, "format", "spinbench");
	json_add(result, "format_version", json_new_number(FORMAT_VERSION));
	json_add_string(result, "spinbench_version", SPINBENCH_VERSION);
	json_add_string(result, "label", options->label);
	json_add_string(result, "started", pg_strdup(started));
	json_add(result, "command", options->repeat);
	json_add(result, "complete", json_new(JSON_LITERAL, "false"));
	json_add(result, "margin_pct", json_new_number(strtod(options->margin, NULL)));
	json_add(result, "confidence", json_new_number(strtod(options->confidence, NULL)));
	json_add(result, "environment", environment);
	json_add(result, "warnings", warning_texts);
	json_add(result, "sections", json_new(JSON_ARRAY, NULL));
	return result;
}

/* Returns the array for its rows. */
Json *
add_section(Json *result, const char *type, const char *title)
{
	Json *section = json_add(json_get(result, "sections"), NULL, json_new(JSON_OBJECT, NULL));

	json_add_string(section, "type", type);
	json_add_string(section, "title", title);
	return json_add(section, "rows", json_new(JSON_ARRAY, NULL));
}

void
add_row_warning(Json *row, const char *code)
{
	if (!json_has_string(json_get(row, "warnings"), code))
		json_add_string(json_get(row, "warnings"), NULL, code);
}

void
mark_complete(Json *result)
{
	json_get(result, "complete")->text = "true";
}

bool
is_complete(const Json *result)
{
	return strcmp(json_text(result, "complete"), "true") == 0;
}

Json *
first_section(const Json *result)
{
	return json_first(json_get(result, "sections"));
}

Json *
first_row(const Json *section)
{
	return json_first(json_get(section, "rows"));
}

bool
section_has_verdicts(const Json *section)
{
	return strcmp(json_text(section, "type"), "run") != 0 &&
		strcmp(json_text(section, "type"), "sweep") != 0;
}

bool
has_rows(const Json *result)
{
	for (const Json *section = first_section(result); section; section = section->next)
		if (first_row(section) != NULL)
			return true;
	return false;
}

bool
has_verdict(const Json *result, const char *verdict)
{
	for (const Json *section = first_section(result); section; section = section->next)
		for (const Json *row = first_row(section); row; row = row->next)
			if (strcmp(json_text(row, "verdict"), verdict) == 0)
				return true;
	return false;
}

/* A letter for its place among several results. */
const char *
result_name(const Json *results, const Json *result)
{
	char letter = 'A';

	for (const Json *other = json_first(results); other != result; other = other->next)
		letter++;
	return psprintf("%c", letter);
}
