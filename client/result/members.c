/*
 * members.c
 *	  The keys of a result file.  Those of a side's figures come from
 *	  common/figure_list.h.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/shortest_dec.h"

#include "result/members.h"

#define RUN (1 << SECTION_RUN)
#define SWEEP (1 << SECTION_SWEEP)
#define COUNTS (1 << SECTION_COUNTS)
#define COMPARE (1 << SECTION_COMPARE)
#define SERVERS (1 << SECTION_SERVERS)
#define PGBENCH (1 << SECTION_PGBENCH)
#define JUDGED (COMPARE | SERVERS | PGBENCH)

/* clang-format off */
#define IN_ROW(key, field, type, csv, sections) \
	{key, MEMBER_##type, offsetof(ResultRow, field), CSV_##csv, sections}
#define IN_SIDES(suffix, field, type, csv, sections) \
	IN_ROW("baseline" suffix, sides[0].field, type, csv, sections), \
	IN_ROW("candidate" suffix, sides[1].field, type, csv, sections)

#define OF_COST(prefix, cost) \
	IN_ROW(prefix "_change_pct", costs[cost].change_pct, NUMBER, NEWEST, JUDGED), \
	IN_ROW(prefix "_low_pct", costs[cost].low_pct, NUMBER, NEWEST, JUDGED), \
	IN_ROW(prefix "_high_pct", costs[cost].high_pct, NUMBER, NEWEST, JUDGED)

/* These stand for a member for each figure that is in these places. */
#define FIGURES(places) {"", MEMBER_NUMBER, places}

const Member result_members[] = {
	MEMBER_OF(Result, format, TEXT, NONE),
	MEMBER_OF(Result, format_version, NUMBER, NONE),
	MEMBER_OF(Result, spinbench_version, TEXT, NONE),
	MEMBER_OF(Result, label, TEXT, FIRST),
	MEMBER_OF(Result, started, TEXT, FIRST),
	MEMBER_OF(Result, period_seconds, NUMBER, LATER),
	MEMBER_OF(Result, command, WORDS, NONE),
	MEMBER_OF(Result, complete, BOOL, FIRST),
	MEMBER_OF(Result, margin_pct, NUMBER, FIRST),
	MEMBER_OF(Result, confidence, NUMBER, FIRST),
	MEMBER_OF(Result, patch, FACTS, NONE),
	MEMBER_OF(Result, not_measured, TEXT, NONE),
	MEMBER_OF(Result, changed_functions, WORDS, NONE),
	MEMBER_OF(Result, broken, FACTS, NONE),
	MEMBER_OF(Result, server_log, WORDS, NONE),
	MEMBER_OF(Result, layouts, NUMBER, NONE),
	MEMBER_OF(Result, layout_seed, NUMBER, NONE),
	MEMBER_OF(Result, environment, FACTS, NONE),
	MEMBER_OF(Result, candidate_environment, FACTS, NONE),
	MEMBER_OF(Result, line_latency, FACTS, NONE),
	MEMBER_OF(Result, warnings, FACTS, NONE),
	MEMBER_OF(Result, sections, SECTIONS, NONE),
	{NULL}};

const Member section_members[] = {
	MEMBER_OF(Section, type, SECTION_TYPE, FIRST),
	MEMBER_OF(Section, title, TEXT, FIRST),
	MEMBER_OF(Section, control, BOOL, LATER),
	MEMBER_OF(Section, name, TEXT, NEWEST),
	MEMBER_OF(Section, stands_for, TEXT, NONE),
	MEMBER_OF(Section, stress, BOOL, NONE),
	MEMBER_OF(Section, version, TEXT, NEWEST),
	MEMBER_OF(Section, against, TEXT, NEWEST),
	MEMBER_OF(Section, count_changes, WORDS, NONE),
	MEMBER_OF(Section, pgbench_command, WORDS, NONE),
	MEMBER_OF(Section, pgbench_script, TEXT, NONE),
	MEMBER_OF(Section, rows, ROWS, NONE),
	{NULL}};

static const Member row_outline[] = {
	IN_ROW("workers", workers, NUMBER, FIRST, 0),
	IN_ROW("lock_kind", sides[0].lock, TEXT, FIRST, RUN | SWEEP),
	FIGURES(OF_ONE),
	IN_SIDES("", lock, TEXT, FIRST, COUNTS | COMPARE | SERVERS),
	IN_SIDES("_ops", figures.ops_per_sec, NUMBER, FIRST, JUDGED),
	IN_ROW("change_pct", change_pct, NUMBER, FIRST, JUDGED),
	IN_ROW("low_pct", low_pct, NUMBER, FIRST, JUDGED),
	IN_ROW("high_pct", high_pct, NUMBER, FIRST, JUDGED),
	IN_ROW("verdict", verdict, VERDICT, FIRST, JUDGED),
	FIGURES(OF_EACH),
	OF_COST("cpu", COST_CPU),
	OF_COST("median", COST_MEDIAN),
	OF_COST("tail", COST_TAIL),
	IN_ROW("seed", seed, NUMBER, FIRST, SWEEP | JUDGED),
	IN_ROW("page_size", sides[0].figures.page_size, NUMBER, FIRST, RUN | SWEEP | COMPARE),
	IN_ROW("warnings", warnings, WORDS, FIRST, 0),
	IN_ROW("workload", sides[0].workload, WORKLOAD, NONE, RUN | SWEEP | COMPARE | SERVERS),
	IN_ROW("candidate_workload", sides[1].workload, WORKLOAD, NONE, COMPARE),
	IN_ROW("per_worker", per_worker, NUMBERS, NONE, RUN),
	IN_ROW("samples", sides[0].samples, NUMBERS, NONE, SWEEP),
	IN_SIDES("_samples", samples, NUMBERS, NONE, JUDGED),
	IN_SIDES("_runs", runs, NUMBERS, NONE, SERVERS | PGBENCH),
	IN_ROW("waits", sides[0].wait_events, SHARES, NONE, SWEEP),
	IN_SIDES("_waits", wait_events, SHARES, NONE, JUDGED),
	IN_SIDES("_symbols", symbols, SHARES, NONE, SERVERS | PGBENCH),
	IN_SIDES("_lock_callers", lock_callers, SHARES, NONE, SERVERS | PGBENCH),
	IN_ROW("symbol_margins", symbol_margins, SHARES, NONE, SERVERS | PGBENCH),
	IN_ROW("lock_caller_margins", lock_caller_margins, SHARES, NONE, SERVERS | PGBENCH),
	IN_ROW("margin_pct", margin_pct, NUMBER, NONE, JUDGED),
	IN_ROW("row_confidence", row_confidence, NUMBER, LATER, JUDGED),
	IN_ROW("slice_ms", slice_ms, NUMBER, LATER, JUDGED),
	IN_ROW("pairs_needed", pairs_needed, NUMBER, NONE, SERVERS | PGBENCH),
	IN_ROW("seconds_needed", seconds_needed, NUMBER, LATER, JUDGED),
	IN_ROW("duration_needed", duration_needed, TEXT, NONE, COMPARE),
};
/* clang-format on */

static Member
figure_member(const Figure *figure, const char *prefix, int side)
{
	int first = *prefix ? FIRST_OF_EACH : FIRST_OF_ONE;
	int newest = *prefix ? NEWEST_OF_EACH : NEWEST_OF_ONE;
	int of_each = COMPARE | SERVERS;
	CsvPlace place = CSV_LATER;

	if (figure->places & (IN_LATENCIES | IN_COUNTS))
		of_each |= figure->places & IN_COUNTS ? COUNTS : PGBENCH;
	if ((figure->places & first) == first)
		place = CSV_FIRST;
	else if ((figure->places & newest) == newest)
		place = CSV_NEWEST;
	return (Member){psprintf("%s%s", prefix, figure->name), MEMBER_NUMBER,
					offsetof(ResultRow, sides[0].figures) + side * sizeof(ResultSide) +
						figure->offset,
					place, *prefix ? of_each : RUN | SWEEP};
}

const Member *
row_members(void)
{
	static Member members[MAX_MEMBERS];
	Member *next = members;

	if (members[0].name != NULL)
		return members;
	for (size_t i = 0; i < lengthof(row_outline); i++)
	{
		const Member *outline = &row_outline[i];

		if (*outline->name != '\0')
			*next++ = *outline;
		for (const Figure *figure = figure_list; *outline->name == '\0' && figure->name; figure++)
		{
			if (figure->places & outline->offset & OF_ONE)
				*next++ = figure_member(figure, "", 0);
			for (int side = 0; (figure->places & outline->offset & OF_EACH) && side < 2; side++)
				*next++ = figure_member(figure, side == 0 ? "baseline_" : "candidate_", side);
		}
	}
	Assert(next < members + MAX_MEMBERS);
	return members;
}

/* Returns the names of an enum's values, or NULL if the member is none. */
const char *const *
member_choices(const Member *member)
{
	if (member->type == MEMBER_VERDICT)
		return verdict_names;
	return member->type == MEMBER_SECTION_TYPE ? section_type_names : NULL;
}

/* For a number, a truth value, an enum or text.  Returns NULL if it is missing. */
const char *
member_text(const void *object, const Member *member)
{
	const void *place = member_of(object, member);
	double number;

	if (member_choices(member) != NULL)
		return member_choices(member)[*(const int *) place];
	if (member->type == MEMBER_TEXT)
		return *(const char *const *) place;
	if (member->type == MEMBER_BOOL)
		return *(const bool *) place ? "true" : "false";
	number = *(const double *) place;
	return isnan(number) ? NULL : double_to_shortest_decimal(number);
}
