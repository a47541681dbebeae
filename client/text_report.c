/*
 * text_report.c
 *	  One result as text for a mail.
 */
#include "postgres_fe.h"

#include <math.h>

#include "layout.h"
#include "phrases.h"
#include "reports.h"
#include "result.h"

/* Wait events rarer than this on both sides are left out. */
#define LEAST_WAIT_SHARE 0.5

typedef struct Column
{
	const char *heading;
	const char *key;
	const char *(*format)(double value); /* NULL for text */
} Column;

static const char *
as_percent(double value)
{
	return isnan(value) ? "-" : psprintf("%.1f%%", value);
}

static const Column run_columns[] = {
	{"ops/s", "ops_per_sec", as_count},	  {"contended", "contended_pct", as_percent},
	{"sleeps", "sleeps", as_count},		  {"fairness", "fairness", as_decimal},
	{"cpu/op", "cpu_ns_per_op", as_time}, {NULL}};
static const Column sweep_columns[] = {
	{"ops/s", "ops_per_sec", as_count},	  {"low", "low", as_count},
	{"high", "high", as_count},			  {"contended", "contended_pct", as_percent},
	{"fairness", "fairness", as_decimal}, {NULL}};
static const Column wait_columns[] = {{"wait p50", "wait_p50_ns", as_time},
									  {"p99", "wait_p99_ns", as_time},
									  {"p99.9", "wait_p999_ns", as_time},
									  {"worst", "wait_max_ns", as_time},
									  {NULL}};
static const Column verdict_columns[] = {{"baseline/s", "baseline_ops", as_count},
										 {"candidate/s", "candidate_ops", as_count},
										 {"change", "change_pct", as_change},
										 {"interval", NULL, NULL},
										 {"verdict", "verdict", NULL},
										 {NULL}};

static bool
any_row_has(const Json *section, const char *key)
{
	for (const Json *row = first_row(section); row; row = row->next)
		if (!isnan(json_number(row, key)))
			return true;
	return false;
}

static const char *
count_of(const Json *row)
{
	return psprintf("%.9g", json_number(row, "workers"));
}

/* With "notes", a last column refers to the rows' warnings. */
static void
put_rows(StringInfo out, const Json *result, const Json *section, const Column *columns,
		 Json *notes)
{
	bool by_lock = !section_has_verdicts(section);
	Table table = new_table(1 + by_lock);

	if (by_lock)
		add_cell(&table, "lock");
	add_cell(&table, count_heading(section));
	for (const Column *column = columns; column->heading; column++)
		add_cell(&table, column->heading);
	if (notes != NULL)
		add_cell(&table, "notes");

	for (const Json *row = first_row(section); row; row = row->next)
	{
		new_table_row(&table);
		if (by_lock)
			add_cell(&table, json_text(row, "lock_kind"));
		add_cell(&table, count_of(row));
		for (const Column *column = columns; column->heading; column++)
		{
			if (column->key == NULL)
				add_cell(&table, change_interval(row));
			else
				add_cell(&table,
						 column->format ? column->format(json_number(row, column->key))
										: json_text(row, column->key));
		}
		if (notes != NULL)
			add_cell(&table, note_marks(notes, result, row));
	}
	put_table(out, &table);
}

static const char *
from_to(const Json *row, const char *key, const char *(*format)(double) )
{
	return psprintf("%s -> %s", format(json_number(row, psprintf("baseline_%s", key))),
					format(json_number(row, psprintf("candidate_%s", key))));
}

/* A lock can win on throughput by starving someone. */
static void
put_compared_waits(StringInfo out, const Json *section)
{
	Table table = new_table(1);

	add_cell(&table, "workers");
	add_cell(&table, "wait p99.9");
	add_cell(&table, "worst wait");
	add_cell(&table, "fairness");
	for (const Json *row = first_row(section); row; row = row->next)
	{
		new_table_row(&table);
		add_cell(&table, count_of(row));
		add_cell(&table, from_to(row, "wait_p999_ns", as_time));
		add_cell(&table, from_to(row, "wait_max_ns", as_time));
		add_cell(&table, from_to(row, "fairness", as_decimal));
	}
	appendStringInfoChar(out, '\n');
	put_table(out, &table);
}

static double
wait_share(const Json *waits, const char *event)
{
	double total = 0;

	if (!json_is(json_get(waits, event), JSON_NUMBER))
		return 0;
	for (const Json *each = json_first(waits); each; each = each->next)
		total += each->type == JSON_NUMBER ? strtod(each->text, NULL) : 0;
	return 100 * json_number(waits, event) / total;
}

/* In the alphabet; NULL comes last. */
static const char *
earlier(const char *one, const char *other)
{
	return one == NULL || (other != NULL && strcmp(other, one) < 0) ? other : one;
}

/* Walks keys in the alphabet's order, as a file's own order means nothing. */
static const char *
next_key(const Json *object, const char *after)
{
	const char *next = NULL;

	for (const Json *member = json_first(object); member && member->key; member = member->next)
		if (strcmp(member->key, after) > 0)
			next = earlier(next, member->key);
	return next;
}

static void
put_wait_events(StringInfo out, const Json *section)
{
	Table table = new_table(1);

	add_cell(&table, "clients");
	add_cell(&table, "share of client time");
	add_cell(&table, "baseline");
	add_cell(&table, "candidate");
	for (const Json *row = first_row(section); row; row = row->next)
	{
		const Json *baseline = json_get(row, "baseline_waits");
		const Json *candidate = json_get(row, "candidate_waits");

		for (const char *event = "";
			 (event = earlier(next_key(baseline, event), next_key(candidate, event))) != NULL;)
		{
			if (Max(wait_share(baseline, event), wait_share(candidate, event)) < LEAST_WAIT_SHARE)
				continue;
			new_table_row(&table);
			add_cell(&table, count_of(row));
			add_cell(&table, event);
			add_cell(&table, as_percent(wait_share(baseline, event)));
			add_cell(&table, as_percent(wait_share(candidate, event)));
		}
	}
	appendStringInfoChar(out, '\n');
	put_table(out, &table);
}

static void
put_time_to_decide(StringInfo out, const Json *section)
{
	for (const Json *row = first_row(section); row; row = row->next)
	{
		double pairs = json_number(row, "pairs_needed");
		const char *more =
			pairs <= MAX_INSTANCES ? psprintf("About %.0f instances", pairs) : "A wider --margin";

		if (!isnan(json_number(row, "seconds_needed")))
			more = psprintf("About %s", format_duration(json_number(row, "seconds_needed")));
		else if (isnan(pairs))
			continue;
		put_wrapped(out, "  ", psprintf("%s may decide the row for %s.", more, count_of(row)));
	}
}

static void
put_section(StringInfo out, const Json *result, const Json *section, Json *notes,
			const char **last_workload)
{
	const char *type = json_text(section, "type");
	const char *workload = workload_phrase(section);
	const char *subject = section_subject(section);
	const char *title = json_text(section, "title");

	appendStringInfoChar(out, '\n');
	put_wrapped(out, "",
				*title == '\0' || strcmp(title, subject) == 0
					? subject
					: psprintf("%s (%s)", title, subject));
	if (strcmp(workload, *last_workload) != 0)
		put_wrapped(out, "  workload: ", workload);
	*last_workload = workload;

	if (!section_has_verdicts(section))
	{
		put_rows(out, result, section, strcmp(type, "run") == 0 ? run_columns : sweep_columns,
				 notes);
		if (!any_row_has(section, "wait_max_ns"))
			return;
		appendStringInfoChar(out, '\n');
		put_rows(out, result, section, wait_columns, NULL);
		return;
	}
	put_rows(out, result, section, verdict_columns, notes);
	put_time_to_decide(out, section);
	if (any_row_has(section, "baseline_wait_max_ns") ||
		any_row_has(section, "candidate_wait_max_ns"))
		put_compared_waits(out, section);
	if (strcmp(type, "pgbench") == 0)
		put_wait_events(out, section);
}

void
write_text_report(StringInfo out, const Json *result)
{
	Json *environments = json_new(JSON_OBJECT, NULL);
	Json *notes = json_new(JSON_OBJECT, NULL);
	const char *last_workload = "";

	put_wrapped(
		out, "spinbench ",
		psprintf("%s, %s", json_text(result, "spinbench_version"), json_text(result, "started")));
	if (*json_text(result, "label") != '\0')
		put_wrapped(out, "Label: ", json_text(result, "label"));
	if (!is_complete(result))
		appendStringInfoString(out,
							   "INCOMPLETE: the command was cut short after the rows below.\n");
	add_environment(environments, "baseline", json_get(result, "environment"));
	add_environment(environments, "candidate", json_get(result, "candidate_environment"));
	put_environments(out, environments);

	for (const Json *section = first_section(result); section; section = section->next)
		if (first_row(section) != NULL)
			put_section(out, result, section, notes, &last_workload);

	appendStringInfoChar(out, '\n');
	if (section_has_verdicts(first_section(result)))
		put_wrapped(
			out, "",
			psprintf(
				"The change is the candidate's rate against the baseline's. All intervals hold together with %g%% confidence; \"same\" means within %g%%.",
				100 * json_number(result, "confidence"), json_number(result, "margin_pct")));
	else if (strcmp(json_text(first_section(result), "type"), "sweep") == 0)
		put_wrapped(out, "", "Low and high bound a 95% interval for each row on its own.");
	else
		put_wrapped(out, "",
					"A single run has no interval; to compare locks, use spinbench compare.");
	put_notes(out, notes);
	appendStringInfoString(out, "\nTo repeat:\n");
	put_command(out, json_get(result, "command"));
}
