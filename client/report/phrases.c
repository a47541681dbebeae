/*
 * phrases.c
 *	  How figures, workloads and warnings are worded in every kind of report.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/layout.h"
#include "report/phrases.h"

#define MOST_NOTES 99
#define LONGEST_VALUE 40
#define LONGEST_NAME 18
#define LONGEST_LABEL 34

static const char *
scaled(double value, int digits, const char *const units[4])
{
	int unit = 0;

	if (isnan(value))
		return "-";
	if (isinf(value))
		return "inf";
	for (; unit < 3 && fabs(value) >= 999.5; unit++)
		value /= 1000;
	return psprintf("%.*g%s", digits, value, units[unit]);
}

const char *
as_count(double value)
{
	return scaled(value, 4, (const char *[]){"", "k", "M", "G"});
}

const char *
as_rough_count(double value)
{
	return scaled(value, 3, (const char *[]){"", "k", "M", "G"});
}

const char *
as_change(double percent)
{
	if (isnan(percent))
		return "-";
	if (isinf(percent))
		return percent > 0 ? "+inf" : "-inf";
	if (fabs(percent) >= 1e5)
		return psprintf("%+.0e%%", percent);
	return psprintf("%+.*f%%", fabs(percent) < 10 ? 2 : fabs(percent) < 100 ? 1 : 0, percent);
}

const char *
as_percent(double percent)
{
	return isnan(percent) ? "-" : psprintf("%.1f%%", percent);
}

/* A count that is not whole is a mean, as some operations do more than others. */
const char *
as_exact(double count)
{
	double scale = fabs(count) < 10 ? 100 : fabs(count) < 100 ? 10 : 1;

	if (!(fabs(count) < 1e15))
		return "-";
	return psprintf("%.15g", rint(count * scale) / scale);
}

const char *
as_time(double nanoseconds)
{
	return scaled(nanoseconds, 3, (const char *[]){"ns", "us", "ms", "s"});
}

const char *
as_figure(const ResultRow *row, int side, const Figure *figure)
{
	double value = figure_value(&row->sides[side].figures, figure);
	bool cut = figure->unit == UNIT_WORST_WAIT && row_warns(row, WARN_waits_cut);

	if (figure->unit == UNIT_NUMBER || isnan(value))
		return as_count(value);
	if (figure->unit == UNIT_PERCENT)
		return as_percent(value);
	if (figure->unit == UNIT_INDEX)
		return psprintf("%.2f", value);
	return psprintf("%s%s", cut ? "at least " : "", as_time(value));
}

const char *
as_interval(double low_pct, double high_pct)
{
	if (isnan(low_pct) && isnan(high_pct))
		return "none";
	if (low_pct < -99 && high_pct > 1e4)
		return "unbounded";
	return psprintf("%s..%s", as_change(low_pct), as_change(high_pct));
}

const char *
count_heading(const Section *section)
{
	return section->type == SECTION_PGBENCH ? "clients" : "workers";
}

/* Such as "1 worker" or "8 clients". */
const char *
count_phrase(const Section *section, const ResultRow *row)
{
	const char *plural = count_heading(section);

	return psprintf("%.9g %.*s", row->workers, (int) strlen(plural) - (row->workers == 1), plural);
}

/* What was measured, without the question behind it. */
const char *
section_subject(const Section *section)
{
	const ResultSide *sides = section->rows.items[0].sides;

	if (section->type != SECTION_COMPARE)
		return shortened(section->title, 2 * LINE_WIDTH);
	return psprintf("%s -> %s", elided(sides[0].lock, LINE_WIDTH),
					elided(sides[1].lock, 2 * LINE_WIDTH));
}

/* What a table calls the section's rows.  Files from before rows had names fall back on other things. */
const char *
section_label(const Result *result, const Section *section)
{
	const ResultRow *first = &section->rows.items[0];
	const char *fields;
	const char *label;
	Axes axes;

	if (section->name != NULL)
		return elided(section->name, LINE_WIDTH);
	if (result->patch.count > 0 && section->title != NULL)
		return pnstrdup(elided(section->title, LINE_WIDTH),
						strcspn(elided(section->title, LINE_WIDTH), ":"));
	if (section->type != SECTION_COMPARE)
		return first->sides[0].lock != NULL ? elided(first->sides[0].lock, LINE_WIDTH) : "pgbench";
	axes = section_axes(section);
	fields = result->sections.count > 1 ? unusual_fields(first, &axes) : "";

	/* The fields that the user gave are the same in every section. */
	if (strcmp(fields, unusual_fields(result->sections.items[0].rows.items, &axes)) == 0)
		fields = "";
	label = psprintf("%s%s%s", section_subject(section), *fields ? " " : "", fields);
	return strlen(label) <= LONGEST_LABEL ? label : section_subject(section);
}

/* What a column of a table or a line of a plot calls the candidate. */
const char *
candidate_name(const Results *results, const Result *result, const Section *section)
{
	if (section != NULL && section->version != NULL)
		return elided(section->version, LONGEST_NAME);
	if (*printable(result->label) != '\0')
		return elided(result->label, LONGEST_NAME);
	if (result->patch_name != NULL)
		return elided(result->patch_name, LONGEST_NAME);
	return result_letter(results, result);
}

/* The most frequent wait event with its share, or "" if nearly all the time went to the CPU. */
const char *
main_wait(const Shares *events)
{
	const Share *most = NULL;
	double total = 0;

	for_each(event, events)
	{
		total += event->amount;
		if (strcmp(event->name, "CPU") != 0 &&
			(most == NULL || event->amount > most->amount ||
			 (event->amount == most->amount && strcmp(event->name, most->name) < 0)))
			most = event;
	}
	if (most == NULL || !(most->amount >= 0.02 * total))
		return "";
	return psprintf("%s %.0f%%", shortened(most->name, 26), 100 * most->amount / total);
}

const char *
fact_or_unknown(const Facts *facts, const char *name)
{
	return *find_fact(facts, name) ? find_fact(facts, name) : "unknown";
}

const char *
result_letter(const Results *results, const Result *result)
{
	return psprintf("%c", (char) ('A' + (result - results->items)));
}

Axes
section_axes(const Section *section)
{
	const Workload *first = section->rows.items[0].sides[0].workload;
	Axes axes = {0};

	for (const WorkloadField *field = workload_fields; first && field->name; field++)
	{
		bool varies = false;

		/* Release 1.0 calibrated each row by itself. */
		for_each(row, &section->rows)
			varies |= field->showing != SHOWN_NEVER && !field_is_text(field) &&
				row->sides[0].workload != NULL &&
				field_differs(row->sides[0].workload, first, field);
		if (varies)
			(void) list_add(&axes, field);
	}
	return axes;
}

static const char *
value_phrase(const Workload *workload, const WorkloadField *field)
{
	const char *value = workload != NULL ? field_text(workload, field) : NULL;

	if (value == NULL)
		return "default";
	return strlen(value) > LONGEST_VALUE ? psprintf("(%zu bytes)", strlen(value)) : value;
}

const char *
axis_value(const ResultRow *row, const WorkloadField *axis)
{
	return value_phrase(row->sides[0].workload, axis);
}

static bool
is_axis(const Axes *axes, const WorkloadField *field)
{
	for_each(axis, axes)
		if (*axis == field)
			return true;
	return false;
}

/* What tells a row from the others of its section. */
const char *
row_place(const Section *section, const Axes *axes, const ResultRow *row)
{
	const char *place = count_phrase(section, row);

	for_each(axis, axes)
		place = psprintf("%s, %s=%s", place, (*axis)->name, axis_value(row, *axis));
	return place;
}

static void
add_field(StringInfo phrase, const Workload *workload, const WorkloadField *field)
{
	appendStringInfo(phrase, "%s%s=%s", phrase->len > 0 ? " " : "", field->name,
					 value_phrase(workload, field));
}

/* What a section's rows share; "" if it has no workload of ours. */
const char *
workload_phrase(const Section *section, const Axes *axes)
{
	const Workload *workload = section->rows.items[0].sides[0].workload;
	const Workload *candidate = section->rows.items[0].sides[1].workload;
	const char *lead = "; candidate:";
	StringInfoData phrase;

	if (workload == NULL)
		return "";
	initStringInfo(&phrase);
	appendStringInfoString(&phrase, field_text(workload, &workload_fields[0]));
	for (const WorkloadField *field = workload_fields; field->name; field++)
		if (field_is_worth_showing(workload, field) && !is_axis(axes, field))
			add_field(&phrase, workload, field);
	for (const WorkloadField *field = workload_fields; candidate && field->name; field++)
	{
		if (!field_differs(workload, candidate, field))
			continue;
		appendStringInfoString(&phrase, lead);
		add_field(&phrase, candidate, field);
		lead = "";
	}
	return phrase.data;
}

/* How a row's workload differs from the default one, beyond the axes; may be "". */
const char *
unusual_fields(const ResultRow *row, const Axes *axes)
{
	const Workload *workload = row->sides[0].workload;
	Workload usual;
	StringInfoData phrase;

	if (workload == NULL)
		return "";
	usual = default_workload(workload->pattern);
	initStringInfo(&phrase);
	if (workload->pattern != PATTERN_TIGHT)
		add_field(&phrase, workload, &workload_fields[0]);
	for (const WorkloadField *field = workload_fields; field->name; field++)
		if (field->showing != SHOWN_NEVER && field->offset != offsetof(Workload, sample_waits) &&
			!is_axis(axes, field) && field_differs(workload, &usual, field))
			add_field(&phrase, workload, field);
	return phrase.data;
}

/* The numbers of the row's warnings, such as "1,3". */
const char *
note_marks(Facts *notes, const Result *result, const ResultRow *row)
{
	char marks[4 * 64] = "";

	for_each(code, &row->warnings)
	{
		int number = 0;

		while (number < notes->count && strcmp(notes->items[number].name, *code) != 0)
			number++;
		if (number == notes->count && number < MOST_NOTES)
			(void) list_add(notes, (Fact){*code, find_fact(&result->warnings, *code)});
		snprintf(marks + strlen(marks), sizeof(marks) - strlen(marks), "%s%d", *marks ? "," : "",
				 number + 1);
	}
	return pg_strdup(marks);
}

void
put_notes(StringInfo out, const Facts *notes)
{
	if (notes->count > 0)
		appendStringInfoString(out, "\nNotes\n");
	for (int i = 0; i < notes->count; i++)
		put_wrapped(out, psprintf("%3d. ", i + 1),
					psprintf("%s: %s", notes->items[i].name, notes->items[i].value));
}
