/*
 * formats.c
 *	  Whatever we write we can read: lists, durations, workloads, measurements
 *	  and result files.
 */
#include "postgres_fe.h"

#include <math.h>

#include "support/values.h"
#include "platform/cpulist.h"
#include "report/reports.h"
#include "result/members.h"
#include "properties.h"

static bool
lists_read_back(void)
{
	static CpuList list;
	Levels counts;
	int first = between(1, 4000);
	int span = between(0, 90);
	int last = between(1, 4095);

	return cpulist_parse(psprintf("%d-%d, %d", first, first + span, last), &list) &&
		list.count == span + 2 && list.cpus[span] == first + span && list.cpus[span + 1] == last &&
		!cpulist_parse(psprintf("%d-%d", first, first - 1), &list) &&
		parse_levels(psprintf("%d, %d", first, last), 4095, &counts) && counts.length == 2 &&
		counts.values[1] == last && !parse_levels(psprintf("%d", first + 1), first, &counts) &&
		!parse_levels(psprintf("%d,", first), first, &counts);
}

static bool
durations_read_back(void)
{
	static const char *const bad[] = {"",	 "s",	"-1s",	"0",	 "1e3",		"0x10",
									  "nan", "inf", "1,5s", "1.2.3", "5 sec s", "1d"};
	int tenths = between(1, 99999);
	double minutes;
	double milliseconds;

	return parse_duration(psprintf("%d.%d MIN", tenths / 10, tenths % 10), &minutes) &&
		close_to(minutes, tenths * 6, 1e-12) &&
		parse_duration(psprintf("%dms", tenths), &milliseconds) &&
		close_to(milliseconds, tenths / 1000.0, 1e-12) &&
		!parse_duration(bad[tenths % lengthof(bad)], &minutes);
}

static const char *
odd_text(void)
{
	static const char *const pieces[] = {
		"a",	"\"",		"\\",			"\n", "\x01", " ",
		"null", "\xC3\xA9", "\xEF\xBF\xBF", "'",  "%s",	  "\xF0\x9F\x90\x98"};
	const char *text = "";

	for (int length = between(0, 5); length > 0; length--)
		text = psprintf("%s%s", text, pieces[between(0, lengthof(pieces) - 1)]);
	return text;
}

static double
odd_number(void)
{
	const double choices[] = {0,	  INFINITY, -INFINITY, NAN,
							  5e-324, 1.7e308,	normal(),  exp(200 * normal())};

	return choices[between(0, lengthof(choices) - 1)];
}

static const Workload *
random_workload(void)
{
	Workload *workload = pg_malloc0(sizeof(Workload));

	for (const WorkloadField *field = workload_fields; field->name; field++)
	{
		if (field->type == FIELD_TEXT)
			set_field_text(workload, field, odd_text());
		else if (field_choices(field) != NULL)
			set_field_number(workload, field, between(0, 2));
		else if (!field_may_stay_open(field) || uniform() < 0.5)
			set_field_number(workload, field,
							 field->least + uniform() * (field->most - field->least));
	}
	return workload;
}

/* Any value that the arithmetic could give, in every place that may hold it. */
static ResultRow
random_row(void)
{
	ResultRow row = empty_row();

	for (const Member *member = row_members(); member->name; member++)
	{
		if (member->type == MEMBER_NUMBER)
			*(double *) member_of(&row, member) = odd_number();
		for (int i = between(0, 3); member->type == MEMBER_NUMBERS && i > 0; i--)
			(void) list_add((Numbers *) member_of(&row, member), odd_number());
		for (int i = between(0, 3); member->type == MEMBER_SHARES && i > 0; i--)
			add_share(member_of(&row, member), odd_text(), uniform());
	}
	row.workers = between(1, MAX_WORKERS);
	row.change_pct = uniform() < 0.1 ? INFINITY : 100 * normal();
	row.verdict = isnan(row.low_pct) || isnan(row.high_pct) ? VERDICT_UNDECIDED : between(0, 3);
	add_warnings(&row, between(0, WARNING_BIT(WARNING_COUNT) - 1));
	for (int side = 0; side < 2; side++)
	{
		row.sides[side].lock = "s_lock";
		row.sides[side].workload = random_workload();
		row.sides[side].figures.ops_per_sec = exp(20 * normal());
	}
	return row;
}

static bool
results_read_back(void)
{
	Result written = {FORMAT_NAME,
					  FORMAT_VERSION,
					  "1",
					  odd_text(),
					  .period_seconds = odd_number(),
					  .complete = uniform() < 0.5,
					  .margin_pct = uniform(),
					  .confidence = uniform()};
	Result read;
	StringInfo texts[2] = {makeStringInfo(), makeStringInfo()};

	(void) list_add(&written.command, odd_text());
	(void) list_add(&written.environment, (Fact){odd_text(), uniform() < 0.5 ? NULL : odd_text()});
	for (int sections = between(1, 3); sections > 0; sections--)
	{
		Section *section = list_add(
			&written.sections,
			(Section){(SectionType) between(0, SECTION_PGBENCH), odd_text(), uniform() < 0.2});

		for (int rows = between(1, 3); rows > 0; rows--)
			(void) list_add(&section->rows, random_row());
	}
	write_result(texts[0], &written);
	if (parse_result_file(texts[0]->data, texts[0]->len, &read) != NULL)
		return false;
	write_result(texts[1], &read);
	return strcmp(texts[0]->data, texts[1]->data) == 0;
}

static bool
measurements_read_back(void)
{
	static WaitHistogram waits;
	Measurement written = {.fairness = uniform(),
						   .warnings = between(0, 1000),
						   .should_wait = uniform() < 0.5,
						   .needs.least_sample_ns = between(0, 9),
						   .waits_are_sampled = uniform() < 0.5,
						   .waits = &waits};
	Measurement read;

#define TALLY_FIELD(name) written.tally.name = (int64) between(-5, 1000) * between(0, 1000000000);
#include "common/tally_fields.h"
#undef TALLY_FIELD
	written.tally.operations = written.tally.elapsed_ns = between(1, 1000);
	count_wait(&waits, between(1, 1000000000), 1);
	add_wait_event(&written.events, "LWLock:WALInsert", between(1, 1000));

	return measurement_from_text(
			   psprintf("new_in_a_later_release=1 %s", measurement_to_text(&written)), &read) &&
		memcmp(&read.tally, &written.tally, sizeof(Tally)) == 0 &&
		memcmp(&read.needs, &written.needs, sizeof(Needs)) == 0 &&
		memcmp(read.waits, &waits, sizeof(waits)) == 0 &&
		close_to(read.fairness, written.fairness, 1e-14) && read.warnings == written.warnings &&
		read.should_wait == written.should_wait &&
		read.waits_are_sampled == written.waits_are_sampled &&
		read.events->count == written.events->count &&
		memcmp(read.events->names, written.events->names, sizeof(read.events->names)) == 0 &&
		memcmp(read.events->sightings, written.events->sightings, sizeof(read.events->sightings)) ==
		0 &&
		!measurement_from_text("operations=1 elapsed_ns", &read) &&
		!measurement_from_text("", &read);
}

void
test_formats(void)
{
	ALWAYS(lists_read_back, 2000);
	ALWAYS(durations_read_back, 2000);
	ALWAYS(results_read_back, 1000);
	ALWAYS(measurements_read_back, 500);
}
