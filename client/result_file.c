/*
 * result_file.c
 *	  Reads a saved result, which may have been through mail or Windows.
 */
#include "postgres_fe.h"

#include <math.h>

#include "mb/pg_wchar.h"

#include "errors.h"
#include "result.h"

#define MAX_FILE_MB 32

/* Reports set rows and notes against each other, in quadratic time. */
#define MAX_ROWS 20000
#define MAX_WARNINGS_PER_ROW 64

/* What PowerShell's ">" and Notepad's "Unicode" write. */
static const char *
from_utf16(const unsigned char *bytes, size_t *size)
{
	int high = bytes[0] == 0xFE ? 0 : 1;
	unsigned char *text = pg_malloc0(*size * 2 + 1);
	size_t length = 0;

	for (size_t i = 2; i + 1 < *size; i += 2)
	{
		pg_wchar code = bytes[i + high] << 8 | bytes[i + 1 - high];

		if (is_utf16_surrogate_first(code) && i + 3 < *size)
		{
			i += 2;
			code = surrogate_pair_to_codepoint(code, bytes[i + high] << 8 | bytes[i + 1 - high]);
		}
		length += pg_utf_mblen(unicode_to_utf8(code, text + length));
	}
	*size = length;
	return (const char *) text;
}

static const char *
row_problem(const Json *section, const Json *row)
{
	static const char *const verdicts[] = {"same", "faster", "slower", "undecided"};
	static const char *const judged[] = {
		"workers", "baseline_ops", "candidate_ops", "change_pct", "low_pct", "high_pct", NULL};
	static const char *const plain[] = {"workers", "ops_per_sec", NULL};

	for (const char *const *key = section_has_verdicts(section) ? judged : plain; *key; key++)
		if (isnan(json_number(row, *key)))
			return psprintf("a row has no number for \"%s\"", *key);
	if (!json_is(json_get(row, "warnings"), JSON_ARRAY) ||
		json_count(json_get(row, "warnings")) > MAX_WARNINGS_PER_ROW)
		return "a row has no valid list of \"warnings\"";
	for (const Json *code = json_first(json_get(row, "warnings")); code; code = code->next)
		if (code->type != JSON_STRING)
			return "a row has no valid list of \"warnings\"";
	if (!section_has_verdicts(section))
		return json_is(json_get(row, "lock_kind"), JSON_STRING) ? NULL
																: "a row has no \"lock_kind\"";
	if (strcmp(json_text(row, "baseline"), json_text(first_row(section), "baseline")) != 0 ||
		strcmp(json_text(row, "candidate"), json_text(first_row(section), "candidate")) != 0)
		return "the rows of a section compare different locks";
	for (size_t i = 0; i < lengthof(verdicts); i++)
		if (strcmp(json_text(row, "verdict"), verdicts[i]) == 0)
			return NULL;
	return "a row has no valid \"verdict\"";
}

static const char *
sections_problem(const Json *result)
{
	static const char *const types[] = {"run", "sweep", "compare", "servers", "pgbench"};
	int rows = 0;

	for (const Json *section = first_section(result); section; section = section->next)
	{
		bool known = false;

		for (size_t i = 0; i < lengthof(types); i++)
			known |= strcmp(json_text(section, "type"), types[i]) == 0;
		if (!known || !json_is(json_get(section, "rows"), JSON_ARRAY))
			return "a section has no valid \"type\" and \"rows\"";
		for (const Json *row = first_row(section); row; row = row->next, rows++)
			if (row_problem(section, row) != NULL)
				return row_problem(section, row);
	}
	return rows > MAX_ROWS ? "it has more than " CppAsString2(MAX_ROWS) " rows" : NULL;
}

static const char *
result_problem(const Json *result)
{
	double version = json_number(result, "format_version");

	if (strcmp(json_text(result, "format"), "spinbench") != 0 || !(version >= 1))
		return "it is not a spinbench result";
	if (version > FORMAT_VERSION)
		return psprintf(
			"it has format version %g, and this spinbench reads up to %d; use a newer one", version,
			FORMAT_VERSION);
	if (!json_is(json_get(result, "environment"), JSON_OBJECT) ||
		!json_is(json_get(result, "sections"), JSON_ARRAY) ||
		!json_is(json_get(result, "complete"), JSON_LITERAL))
		return "it has no valid \"environment\", \"sections\" and \"complete\"";
	if (isnan(json_number(result, "margin_pct") + json_number(result, "confidence")))
		return "it has no valid \"margin_pct\" and \"confidence\"";
	return sections_problem(result);
}

/* A zero byte must follow the bytes. */
Json *
parse_result(const char *bytes, size_t size, const char **problem)
{
	Json *result;

	if (strncmp(bytes, "\xFF\xFE", 2) == 0 || strncmp(bytes, "\xFE\xFF", 2) == 0)
		bytes = from_utf16((const unsigned char *) bytes, &size);
	else if (strncmp(bytes, "\xEF\xBB\xBF", 3) == 0)
	{
		bytes += 3;
		size -= 3;
	}
	if (size == 0)
	{
		*problem = "it is empty";
		return NULL;
	}
	result = json_read(bytes, size, problem);
	if (result != NULL)
		*problem = result_problem(result);
	return *problem ? NULL : result;
}

Json *
load_result(const char *path)
{
	const size_t most = (size_t) MAX_FILE_MB * 1024 * 1024;
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, PG_BINARY_R);
	char *bytes = pg_malloc(most + 2);
	const char *problem;
	Json *result;
	size_t size;

	if (file == NULL)
		fail("could not open \"%s\": %m", path);
	size = fread(bytes, 1, most + 1, file);
	if (ferror(file))
		fail("could not read \"%s\": %m", path);
	fclose(file);
	if (size > most)
		fail("could not read \"%s\": it is larger than %d MB", path, MAX_FILE_MB);
	bytes[size] = '\0';
	result = parse_result(bytes, size, &problem);
	if (result == NULL)
		fail("could not read \"%s\": %s", path, problem);
	pg_free(bytes);
	return result;
}
