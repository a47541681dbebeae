/*
 * csv.c
 *	  Rows as RFC 4180 CSV.  Every file has the same columns, so that files of
 *	  different commands can be joined.
 */
#include "postgres_fe.h"

#include "report/reports.h"
#include "result/members.h"

static const char *const facts[] = {"cpu_model", "usable_cpus", "kernel", "server_version",
									"server_hash"};

/* These tell two builds apart, so they are given for both servers. */
static const char *const hashes[] = {"server_hash", "s_lock_h_hash", "spin_h_hash"};

/* The line under way.  With no row, it is the headings. */
typedef struct Line
{
	StringInfo out;
	const Result *result;
	const Section *section;
	const ResultRow *row;
} Line;

/* Text is quoted, and kept from being taken for a spreadsheet formula. */
static void
put_text(StringInfo out, const char *text)
{
	appendStringInfoString(out, *text != '\0' && strchr("=+-@\t\r", *text) ? "\"'" : "\"");
	for (; *text != '\0'; text++)
	{
		if (*text == '"')
			appendStringInfoChar(out, '"');
		appendStringInfoChar(out, *text);
	}
	appendStringInfoChar(out, '"');
}

/* A NULL value leaves the cell empty. */
static void
put_cell(const Line *line, const char *prefix, const char *name, const char *value, bool is_text)
{
	if (line->row == NULL)
		appendStringInfo(line->out, "%s%s", prefix, name);
	else if (value != NULL && is_text)
		put_text(line->out, value);
	else if (value != NULL)
		appendStringInfoString(line->out, value);
	appendStringInfoChar(line->out, ',');
}

static const char *
joined(const Words *words)
{
	const char *text = "";

	for_each(word, words)
		text = psprintf("%s%s%s", text, *text ? " " : "", *word);
	return text;
}

static void
put_members(const Line *line, const void *object, const Member *members, CsvPlace place)
{
	for (const Member *member = members; member->name; member++)
	{
		const char *value = NULL;

		if (member->csv != place)
			continue;
		if (line->row && (member->sections == 0 || (member->sections & 1 << line->section->type)))
			value = member->type == MEMBER_WORDS ? joined(member_of(object, member))
												 : member_text(object, member);
		put_cell(line, "", member->name, value,
				 member->type != MEMBER_NUMBER && member->type != MEMBER_BOOL);
	}
}

static void
put_all_members(const Line *line, CsvPlace place)
{
	put_members(line, line->result, result_members, place);
	put_members(line, line->section, section_members, place);
	put_members(line, line->row, row_members(), place);
}

static void
put_fact(const Line *line, bool of_candidate, const char *name)
{
	const Result *result = line->result;
	const char *value = result == NULL
		? ""
		: find_fact(of_candidate ? &result->candidate_environment : &result->environment, name);

	put_cell(line, of_candidate ? "candidate_" : "", name, *value ? value : NULL, true);
}

static void
put_line(const Line *line)
{
	put_all_members(line, CSV_FIRST);
	for (size_t i = 0; i < lengthof(facts); i++)
		put_fact(line, false, facts[i]);
	for (const WorkloadField *field = workload_fields; field->name; field++)
	{
		for (int side = 0; side < 2; side++)
		{
			const Workload *workload = line->row ? line->row->sides[side].workload : NULL;

			put_cell(line, side == 0 ? "" : "candidate_", field->name,
					 workload ? field_text(workload, field) : NULL, field_is_text(field));
		}
	}

	put_all_members(line, CSV_LATER);
	for (size_t i = 0; i < lengthof(hashes); i++)
	{
		/* The baseline's first one is among the facts above. */
		if (i > 0)
			put_fact(line, false, hashes[i]);
		put_fact(line, true, hashes[i]);
	}
	put_all_members(line, CSV_NEWEST);
	line->out->len--;
	appendStringInfoString(line->out, "\r\n");
}

void
write_csv(StringInfo out, const Results *results)
{
	put_line(&(Line){out});
	for_each(result, results)
		for_each(section, &result->sections)
			for_each(row, &section->rows)
				put_line(&(Line){out, result, section, row});
}
