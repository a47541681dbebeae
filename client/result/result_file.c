/*
 * result_file.c
 *	  Reads a saved result, which may have been through mail or Windows.
 */
#include "postgres_fe.h"

#include <math.h>

#include "result/result.h"
#include "support/errors.h"
#include "support/text_file.h"

/* Reports look each of a row's warnings up in a list. */
#define MAX_WARNINGS_PER_ROW 64

/* An interval may be infinite, or missing if the row had a single sample. */
static const char *
row_problem(const Section *section, const ResultRow *row)
{
	const ResultRow *first = &section->rows.items[0];

	if (!(row->workers >= 1 && row->workers <= PG_INT32_MAX))
		return "a row has no number for \"workers\"";
	if (row->warnings.count > MAX_WARNINGS_PER_ROW)
		return "a row has no valid list of \"warnings\"";
	if (!is_timed(section))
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
	if (!isfinite(result->margin_pct + result->confidence))
		return "it has no valid \"margin_pct\" and \"confidence\"";
	for_each(section, &result->sections)
	{
		if (section->type == SECTION_INVALID)
			return "a section has no valid \"type\"";
		if (section->spots.count + section->busy.count > MAX_SPOTS_PER_SECTION)
			return "a section has too many \"spots\"";
		for_each(row, &section->rows)
			if (row_problem(section, row) != NULL)
				return row_problem(section, row);
	}
	return NULL;
}

/* Before release 1.3, these two were only in text for people. */
static void
fill_in_names(Result *result)
{
	const char *patch = find_fact(&result->patch, "Patch");
	char *file = pnstrdup(patch, strcspn(patch, " "));

	if (strrchr(file, '.') > file)
		*strrchr(file, '.') = '\0';
	if (result->patch_name == NULL && *file != '\0')
		result->patch_name = file;
	for_each(section, &result->sections)
		for (int i = section->count_functions.count; i < section->count_changes.count; i++)
			(void) list_add(&section->count_functions,
							pnstrdup(section->count_changes.items[i],
									 strcspn(section->count_changes.items[i], ":")));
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
	fill_in_names(result);
	if (result->sections.count == 0 && result->not_measured == NULL && result->broken.count == 0)
		return "it has no rows";
	return NULL;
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
