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
#define SIMULATED (1 << SECTION_SIMULATED)
#define JUDGED (COMPARE | SERVERS | PGBENCH)

/* clang-format off */
#define IN_ROW(key, field, type, csv, sections) \
	{key, MEMBER_##type, offsetof(ResultRow, field), csv, sections}
#define IN_SIDES(suffix, field, type, csv, sections) \
	IN_ROW("baseline" suffix, sides[0].field, type, csv, sections), \
	IN_ROW("candidate" suffix, sides[1].field, type, csv, sections)

#define OF_COST(prefix, cost) \
	IN_ROW(prefix "_change_pct", costs[cost].change_pct, NUMBER, IN_CSV, JUDGED), \
	IN_ROW(prefix "_low_pct", costs[cost].low_pct, NUMBER, IN_CSV, JUDGED), \
	IN_ROW(prefix "_high_pct", costs[cost].high_pct, NUMBER, IN_CSV, JUDGED)

/* These stand for a member for each figure that is in these places. */
#define FIGURES(places) {"", MEMBER_NUMBER, places}

static const Member cpu_note_members[] = {
	MEMBER_OF(CpuNote, cpu, TEXT, NOT_IN_CSV),
	MEMBER_OF(CpuNote, kind, TEXT, NOT_IN_CSV),
	MEMBER_OF(CpuNote, text, TEXT, NOT_IN_CSV),
	MEMBER_OF(CpuNote, code, TEXT, NOT_IN_CSV),
	{NULL}};

const Member result_members[] = {
	MEMBER_OF(Result, format, TEXT, NOT_IN_CSV),
	MEMBER_OF(Result, format_version, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Result, spinbench_version, TEXT, NOT_IN_CSV),
	MEMBER_OF(Result, label, TEXT, IN_CSV),
	MEMBER_OF(Result, started, TEXT, IN_CSV),
	MEMBER_OF(Result, period_seconds, NUMBER, IN_CSV),
	MEMBER_OF(Result, command, WORDS, NOT_IN_CSV),
	MEMBER_OF(Result, complete, BOOL, IN_CSV),
	MEMBER_OF(Result, margin_pct, NUMBER, IN_CSV),
	MEMBER_OF(Result, confidence, NUMBER, IN_CSV),
	MEMBER_OF(Result, patch, FACTS, NOT_IN_CSV),
	MEMBER_OF(Result, patch_name, TEXT, NOT_IN_CSV),
	MEMBER_OF(Result, not_measured, TEXT, NOT_IN_CSV),
	MEMBER_OF(Result, changed_functions, WORDS, NOT_IN_CSV),
	OBJECTS_OF(Result, cpu_notes, CpuNote, cpu_note_members),
	MEMBER_OF(Result, broken, FACTS, NOT_IN_CSV),
	MEMBER_OF(Result, server_log, WORDS, NOT_IN_CSV),
	MEMBER_OF(Result, layouts, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Result, layout_seed, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Result, traced_workers, NUMBER, IN_CSV),
	MEMBER_OF(Result, idle_connections, NUMBER, IN_CSV),
	MEMBER_OF(Result, line_size, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Result, environment, FACTS, NOT_IN_CSV),
	MEMBER_OF(Result, candidate_environment, FACTS, NOT_IN_CSV),
	MEMBER_OF(Result, line_latency, FACTS, NOT_IN_CSV),
	MEMBER_OF(Result, warnings, FACTS, NOT_IN_CSV),
	MEMBER_OF(Result, sections, SECTIONS, NOT_IN_CSV),
	{NULL}};

static const Member spot_members[] = {
	MEMBER_OF(Spot, side, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, kind, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, region, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, offset, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, name, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, lock, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, function, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, source, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, code, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, times, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, instructions, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, lwlocks_taken, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, simulated_cpus, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, time_pct, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, asleep_pct, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, false_times, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, lines, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Spot, bytes, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, other_function, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, other_source, TEXT, NOT_IN_CSV),
	MEMBER_OF(Spot, other_code, TEXT, NOT_IN_CSV),
	{NULL}};

static const Member busy_members[] = {
	MEMBER_OF(BusyCost, side, NUMBER, NOT_IN_CSV),
	MEMBER_OF(BusyCost, stage, TEXT, NOT_IN_CSV),
	MEMBER_OF(BusyCost, waiters, NUMBER, NOT_IN_CSV),
	MEMBER_OF(BusyCost, instructions, NUMBER, NOT_IN_CSV),
	MEMBER_OF(BusyCost, atomics, NUMBER, NOT_IN_CSV),
	MEMBER_OF(BusyCost, fences, NUMBER, NOT_IN_CSV),
	{NULL}};

const Member section_members[] = {
	MEMBER_OF(Section, type, SECTION_TYPE, IN_CSV),
	MEMBER_OF(Section, title, TEXT, IN_CSV),
	MEMBER_OF(Section, control, BOOL, IN_CSV),
	MEMBER_OF(Section, name, TEXT, IN_CSV),
	MEMBER_OF(Section, stands_for, TEXT, NOT_IN_CSV),
	MEMBER_OF(Section, stress, BOOL, NOT_IN_CSV),
	MEMBER_OF(Section, version, TEXT, IN_CSV),
	MEMBER_OF(Section, against, TEXT, IN_CSV),
	MEMBER_OF(Section, cpu, TEXT, IN_CSV),
	MEMBER_OF(Section, count_functions, WORDS, NOT_IN_CSV),
	MEMBER_OF(Section, count_changes, WORDS, NOT_IN_CSV),
	OBJECTS_OF(Section, spots, Spot, spot_members),
	OBJECTS_OF(Section, busy, BusyCost, busy_members),
	MEMBER_OF(Section, machines, WORDS, NOT_IN_CSV),
	MEMBER_OF(Section, simulated_workload, TEXT, NOT_IN_CSV),
	MEMBER_OF(Section, pgbench_command, WORDS, NOT_IN_CSV),
	MEMBER_OF(Section, pgbench_script, TEXT, NOT_IN_CSV),
	MEMBER_OF(Section, rows, ROWS, NOT_IN_CSV),
	{NULL}};

static const Member row_outline[] = {
	IN_ROW("workers", workers, NUMBER, IN_CSV, 0),
	IN_ROW("lock_kind", sides[0].lock, TEXT, IN_CSV, RUN | SWEEP),
	FIGURES(OF_ONE),
	IN_SIDES("", lock, TEXT, IN_CSV, COUNTS | COMPARE | SERVERS),
	IN_SIDES("_ops", figures.ops_per_sec, NUMBER, IN_CSV, JUDGED),
	IN_ROW("change_pct", change_pct, NUMBER, IN_CSV, JUDGED),
	IN_ROW("low_pct", low_pct, NUMBER, IN_CSV, JUDGED),
	IN_ROW("high_pct", high_pct, NUMBER, IN_CSV, JUDGED),
	IN_ROW("verdict", verdict, VERDICT, IN_CSV, JUDGED),
	FIGURES(OF_EACH),
	OF_COST("cpu", COST_CPU),
	OF_COST("median", COST_MEDIAN),
	OF_COST("tail", COST_TAIL),
	IN_ROW("simulated_cpus", simulated_cpus, NUMBER, IN_CSV, SIMULATED),
	IN_ROW("simulated_low_pct", simulated_low_pct, NUMBER, IN_CSV, SIMULATED),
	IN_ROW("simulated_high_pct", simulated_high_pct, NUMBER, IN_CSV, SIMULATED),
	IN_ROW("seed", seed, NUMBER, IN_CSV, SWEEP | JUDGED | SIMULATED),
	IN_ROW("page_size", sides[0].figures.page_size, NUMBER, IN_CSV, RUN | SWEEP | COMPARE),
	IN_ROW("warnings", warnings, WORDS, IN_CSV, 0),
	IN_ROW("workload", sides[0].workload, WORKLOAD, NOT_IN_CSV, RUN | SWEEP | COMPARE | SERVERS),
	IN_ROW("candidate_workload", sides[1].workload, WORKLOAD, NOT_IN_CSV, COMPARE),
	IN_ROW("per_worker", per_worker, NUMBERS, NOT_IN_CSV, RUN),
	IN_ROW("samples", sides[0].samples, NUMBERS, NOT_IN_CSV, SWEEP),
	IN_SIDES("_samples", samples, NUMBERS, NOT_IN_CSV, JUDGED | SIMULATED),
	IN_SIDES("_runs", runs, NUMBERS, NOT_IN_CSV, SERVERS | PGBENCH),
	IN_ROW("waits", sides[0].wait_events, SHARES, NOT_IN_CSV, SWEEP),
	IN_SIDES("_waits", wait_events, SHARES, NOT_IN_CSV, JUDGED),
	IN_SIDES("_symbols", symbols, SHARES, NOT_IN_CSV, SERVERS | PGBENCH),
	IN_SIDES("_lock_callers", lock_callers, SHARES, NOT_IN_CSV, SERVERS | PGBENCH),
	IN_ROW("symbol_margins", symbol_margins, SHARES, NOT_IN_CSV, SERVERS | PGBENCH),
	IN_ROW("lock_caller_margins", lock_caller_margins, SHARES, NOT_IN_CSV, SERVERS | PGBENCH),
	IN_ROW("margin_pct", margin_pct, NUMBER, NOT_IN_CSV, JUDGED),
	IN_ROW("row_confidence", row_confidence, NUMBER, IN_CSV, JUDGED),
	IN_ROW("slice_ms", slice_ms, NUMBER, IN_CSV, JUDGED),
	IN_ROW("pairs_needed", pairs_needed, NUMBER, IN_CSV, SERVERS | PGBENCH),
	IN_ROW("seconds_needed", seconds_needed, NUMBER, IN_CSV, JUDGED),
	IN_ROW("duration_needed", duration_needed, TEXT, NOT_IN_CSV, COMPARE),
};
/* clang-format on */

static Member
figure_member(const Figure *figure, const char *prefix, int side)
{
	int of_each = COMPARE | SERVERS;

	if (figure->places & (IN_LATENCIES | IN_COUNTS))
		of_each |= figure->places & IN_COUNTS ? COUNTS | PGBENCH : PGBENCH;
	if (figure->places & IN_SIMULATION)
		of_each = SIMULATED;
	return (Member){psprintf("%s%s", prefix, figure->name), MEMBER_NUMBER,
					offsetof(ResultRow, sides[0].figures) + side * sizeof(ResultSide) +
						figure->offset,
					IN_CSV, *prefix ? of_each : RUN | SWEEP};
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
