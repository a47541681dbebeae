/*
 * result_file.c
 *	  Reads a saved result, which may have been through mail or Windows.
 */
#include "postgres_fe.h"

#include <math.h>

#include "mb/pg_wchar.h"

#include "result/result.h"
#include "support/errors.h"

/* Reports look each of a row's warnings up in a list. */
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

/* Goes by the byte order mark, and leaves it out.  A zero byte must follow the bytes. */
const char *
as_utf8(const char *bytes, size_t *size)
{
	if (strncmp(bytes, "\xFF\xFE", 2) == 0 || strncmp(bytes, "\xFE\xFF", 2) == 0)
		return from_utf16((const unsigned char *) bytes, size);
	if (strncmp(bytes, "\xEF\xBB\xBF", 3) != 0)
		return bytes;
	*size -= 3;
	return bytes + 3;
}

/* An interval may be infinite, or missing if the row had a single sample. */
static const char *
row_problem(const Section *section, const ResultRow *row)
{
	const ResultRow *first = &section->rows.items[0];

	if (!(row->workers >= 1 && row->workers <= PG_INT32_MAX))
		return "a row has no number for \"workers\"";
	if (row->warnings.count > MAX_WARNINGS_PER_ROW)
		return "a row has no valid list of \"warnings\"";
	if (section->type == SECTION_COUNTS)
		return NULL;
	if (!isfinite(row->sides[0].figures.ops_per_sec))
		return psprintf("a row has no number for \"%s\"",
						has_verdicts(section) ? "baseline_ops" : "ops_per_sec");
	if (!has_verdicts(section))
		return row->sides[0].lock != NULL ? NULL : "a row has no \"lock_kind\"";
	if (!isfinite(row->sides[1].figures.ops_per_sec))
		return "a row has no number for \"candidate_ops\"";
	if (isnan(row->change_pct))
		return "a row has no number for \"change_pct\"";
	if (!same_text(row->sides[0].lock, first->sides[0].lock) ||
		!same_text(row->sides[1].lock, first->sides[1].lock))
		return "the rows of a section compare different locks";
	if (row->verdict < 0)
		return "a row has no valid \"verdict\"";
	if (row->verdict != VERDICT_UNDECIDED && (isnan(row->low_pct) || isnan(row->high_pct)))
		return "a row has a verdict, but no numbers for \"low_pct\" and \"high_pct\"";
	return NULL;
}

static const char *
result_problem(const Result *result)
{
	if (!same_text(result->format, FORMAT_NAME) || !(result->format_version >= 1))
		return "it is not a spinbench result";
	if (result->format_version > FORMAT_VERSION)
		return psprintf(
			"it has format version %g, and this spinbench reads up to %d; use a newer one",
			result->format_version, FORMAT_VERSION);
	if (result->sections.count == 0 && (result->not_measured != NULL || result->broken.count > 0))
		return NULL;
	if (result->environment.count == 0)
		return "it has no valid \"environment\"";
	if (!isfinite(result->margin_pct + result->confidence))
		return "it has no valid \"margin_pct\" and \"confidence\"";
	for_each(section, &result->sections)
	{
		if (section->type == SECTION_INVALID)
			return "a section has no valid \"type\"";
		for_each(row, &section->rows)
			if (row_problem(section, row) != NULL)
				return row_problem(section, row);
	}
	return NULL;
}

/* Returns NULL, or what is wrong.  A zero byte must follow the bytes. */
const char *
parse_result_file(const char *bytes, size_t size, Result *result)
{
	const char *problem;

	bytes = as_utf8(bytes, &size);
	if (strspn(bytes, " \t\r\n") == size)
		return "it is empty";
	if ((problem = read_result(bytes, size, result)) != NULL ||
		(problem = result_problem(result)) != NULL)
		return problem;
	drop_empty_sections(result);
	if (result->sections.count == 0 && result->not_measured == NULL && result->broken.count == 0)
		return "it has no rows";
	return NULL;
}

/* Exits on failure.  "-" is standard input. */
StringInfo
read_whole_file(const char *path)
{
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, PG_BINARY_R);
	StringInfo bytes = makeStringInfo();
	char buffer[65536];
	size_t size;

	if (file == NULL)
		fail("could not open \"%s\": %m", path);
	while ((size = fread(buffer, 1, sizeof(buffer), file)) > 0)
	{
		if (bytes->len > MAX_FILE_MB * 1024 * 1024)
			fail("could not read \"%s\": it is larger than %d MB", path, MAX_FILE_MB);
		appendBinaryStringInfo(bytes, buffer, (int) size);
	}
	if (ferror(file))
		fail("could not read \"%s\": %m", path);
	fclose(file);
	return bytes;
}

Result
load_result(const char *path)
{
	StringInfo bytes = read_whole_file(path);
	Result result;
	const char *problem = parse_result_file(bytes->data, bytes->len, &result);

	if (problem != NULL)
		fail("could not read \"%s\": %s", path, problem);
	pg_free(bytes->data);
	return result;
}
