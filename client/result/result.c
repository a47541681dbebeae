/*
 * result.c
 *	  A command's results.
 */
#include "postgres_fe.h"

#include <math.h>

#include "mb/pg_wchar.h"

#include "result/members.h"

const char *const section_type_names[] = {"run",	 "sweep",	"counts",	 "compare",
										  "servers", "pgbench", "simulated", NULL};

Result
empty_result(void)
{
	Result result = {0};

	for (const Member *member = result_members; member->name; member++)
		if (member->type == MEMBER_NUMBER)
			*(double *) member_of(&result, member) = NAN;
	return result;
}

ResultRow
empty_row(void)
{
	ResultRow row = {.verdict = -1};

	for (const Member *member = row_members(); member->name; member++)
		if (member->type == MEMBER_NUMBER)
			*(double *) member_of(&row, member) = NAN;
	row.sides[0].figures = row.sides[1].figures = no_figures();
	return row;
}

/* Returns "" if it is unknown. */
const char *
find_fact(const Facts *facts, const char *name)
{
	for_each(fact, facts)
		if (strcmp(fact->name, name) == 0 && fact->value != NULL)
			return fact->value;
	return "";
}

void
add_share(Shares *shares, const char *name, double amount)
{
	for_each(share, shares)
	{
		if (strcmp(share->name, name) == 0)
		{
			share->amount += amount;
			return;
		}
	}
	(void) list_add(shares, (Share){pg_strdup(name), amount});
}

bool
row_warns(const ResultRow *row, WarningCode code)
{
	return find_word(&row->warnings, warning_texts[code].code) >= 0;
}

/* A row holds codes as text, since a newer release may have written it. */
void
add_warnings(ResultRow *row, Warnings warnings)
{
	for (int code = 0; code < WARNING_COUNT; code++)
		if (warnings & WARNING_BIT(code))
			intern_word(&row->warnings, warning_texts[code].code);
}

/* Reports rely on every section having a row. */
void
drop_empty_sections(Result *result)
{
	int kept = 0;

	for_each(section, &result->sections)
		if (section->rows.count > 0)
			result->sections.items[kept++] = *section;
	result->sections.count = kept;
}

int
count_verdicts(const Result *result, VerdictKind verdict)
{
	int count = 0;

	for_each(section, &result->sections)
		for_each(row, &section->rows)
			count += judges_candidate(section) && row->verdict == (int) verdict;
	return count;
}

/* Either may be NULL. */
bool
same_text(const char *one, const char *other)
{
	return one == other || (one != NULL && other != NULL && strcmp(one, other) == 0);
}

/* For text from outside that goes into a result.  Replaces each byte that is not UTF-8 by "?". */
char *
valid_utf8(const char *text)
{
	char *copy = pg_strdup(text);
	int length = (int) strlen(copy);

	for (int valid = 0;
		 (valid += pg_encoding_verifymbstr(PG_UTF8, copy + valid, length - valid)) < length;)
		copy[valid] = '?';
	return copy;
}

/* Returns 0 if there is none of that name. */
double
share_of(const Shares *shares, const char *name)
{
	for_each(share, shares)
		if (strcmp(share->name, name) == 0)
			return share->amount;
	return 0;
}
