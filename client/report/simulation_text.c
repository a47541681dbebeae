/*
 * simulation_text.c
 *	  What happened on simulated CPUs: a range of rates, the events, and where the time went.
 *
 * A simulation is a model, so every figure is marked as simulated, and no word here is a verdict.
 */
#include "postgres_fe.h"

#include <math.h>

#include "report/table.h"
#include "report/text_parts.h"

/* A line that takes less of all CPUs' time limits nothing. */
#define LEAST_BOTTLENECK_PCT 1

#define LEAST_GROWTH 4
#define MOST_DELAYS_OF_ONE_SERVER 5

/* An event is news if it changes by this factor, and by this much for an operation. */
#define LEAST_EVENT_FACTOR 1.5
#define LEAST_EVENT_CHANGE 0.2

/* Likewise for the instructions of a changed function. */
#define LEAST_WORK_FACTOR 2
#define LEAST_WORK_CHANGE 5

static bool
has_two_sides(const ResultRow *row)
{
	return !isnan(row->sides[1].figures.simulated_low_ops);
}

static const ResultRow *
largest_machine(const Section *section)
{
	return &section->rows.items[section->rows.count - 1];
}

static bool
is_delay_of(const Spot *spot, const ResultRow *row, int side)
{
	return spot->side == side && spot->simulated_cpus == row->workers &&
		same_text(spot->kind, "delay");
}

/* Returns NULL if nothing limits it. */
const Spot *
bottleneck_of(const Section *section, const ResultRow *row, int side)
{
	for_each(spot, &section->spots)
		if (is_delay_of(spot, row, side))
			return spot->time_pct >= LEAST_BOTTLENECK_PCT ? spot : NULL;
	return NULL;
}

static const char *
as_whole_change(double percent)
{
	return percent == 0 ? "0%" : psprintf("%+.0f%%", fmin(fmax(percent, -100), 1e6));
}

/* A model is good for whole percents at best.  They are rounded outwards. */
static const char *
as_range(const ResultRow *row, const char *between)
{
	return psprintf("%s%s%s", as_whole_change(floor(row->simulated_low_pct + 0.01)), between,
					as_whole_change(ceil(row->simulated_high_pct - 0.01)));
}

static const char *
as_rates(const Figures *figures, const char *between)
{
	return psprintf("%s%s%s", as_rough_count(figures->simulated_low_ops), between,
					as_rough_count(figures->simulated_high_ops));
}

/* Without its index, since the sides may put a page into different buffers. */
static const char *
field_of(const Spot *spot)
{
	const char *index_end = strrchr(spot->name, ']');

	return index_end != NULL ? index_end : spot->name;
}

/* A patch may move the access to another function, or the field to another offset. */
static bool
is_same_place(const Spot *one, const Spot *other)
{
	if (!same_text(one->region, other->region) || !same_text(one->lock, other->lock))
		return false;
	if (one->lock != NULL || same_text(one->function, other->function))
		return true;
	if (one->name != NULL && other->name != NULL)
		return same_text(field_of(one), field_of(other));
	return one->offset == other->offset;
}

static double
share_on_side(const Section *section, const ResultRow *row, int side, const Spot *like)
{
	double share = 0;

	for_each(spot, &section->spots)
		if (is_delay_of(spot, row, side) && is_same_place(spot, like))
			share += spot->time_pct;
	return share;
}

static const char *
bottleneck_sentence(const Section *section, const ResultRow *row, int side, const char *lead)
{
	const Spot *spot = bottleneck_of(section, row, side);
	bool names_function = spot != NULL && spot->function != NULL && !is_in_own_lock(spot);

	if (spot == NULL)
		return "";
	return psprintf(" %s %.0f%% of their time at %s%s%s%s.", lead, spot->time_pct, spot_place(spot),
					names_function ? ", in " : "",
					elided(names_function ? spot->function : NULL, 60),
					has_two_sides(row) ? psprintf(", against %.0f%% %s it",
												  share_on_side(section, row, !side, spot),
												  side == 0 ? "with" : "without")
									   : "");
}

/* A lock that is taken under another has few waiters, as the rest queue at the outer one.  Yet it may be the cause. */
static const char *
what_else_grows(const Section *section, const ResultRow *row, int side)
{
	for_each(spot, &section->spots)
	{
		double otherwise = share_on_side(section, row, !side, spot);

		if (is_delay_of(spot, row, side) && spot->time_pct >= LEAST_BOTTLENECK_PCT &&
			spot->time_pct > LEAST_GROWTH * otherwise)
			return spot == bottleneck_of(section, row, side)
				? ""
				: psprintf(" What differs most is %s, with %s of the time against %s%s%s",
						   spot_place(spot), as_percent(spot->time_pct), as_percent(otherwise),
						   spot->code != NULL ? ": " : ".", elided(spot->code, 80));
	}
	return "";
}

static const char *
changed_events(const ResultRow *row)
{
	Words parts = {0};

	for (const Figure *event = figure_list; event->name; event++)
	{
		double before = figure_value(&row->sides[0].figures, event);
		double after = figure_value(&row->sides[1].figures, event);

		if ((event->places & IN_SIMULATION) && event->heading != NULL &&
			fabs(after - before) >= LEAST_EVENT_CHANGE &&
			fmax(after, before) >= LEAST_EVENT_FACTOR * fmin(after, before))
			(void) list_add(&parts,
							psprintf("%s %s in place of %s", as_exact(after), event->heading,
									 as_exact(before)));
	}
	return parts.count > 0 ? psprintf(" An operation has %s there.", some_of(&parts, MAX_SIDES))
						   : "";
}

static double
instructions_in(const Section *section, const ResultRow *row, int side, const char *function)
{
	for_each(spot, &section->spots)
		if (spot->side == side && spot->simulated_cpus == row->workers &&
			same_text(spot->kind, "work") && same_text(spot->function, function))
			return spot->instructions;
	return 0;
}

/* The changed function whose instructions differ most, if contention makes it differ more than it does anyway. */
static const char *
growing_work(const Section *section)
{
	const ResultRow *sizes[] = {largest_machine(section), section->rows.items};
	const char *text = "";
	double most = LEAST_WORK_CHANGE;

	for_each(spot, &section->spots)
	{
		double work[2][2]; /* by size and side */
		double growth;

		for (int i = 0; i < 4; i++)
			work[i / 2][i % 2] = instructions_in(section, sizes[i / 2], i % 2, spot->function);
		growth = fabs(work[0][1] - work[0][0]) - 2 * fabs(work[1][1] - work[1][0]);
		if (growth <= most ||
			fmax(work[0][0], work[0][1]) < LEAST_WORK_FACTOR * fmin(work[0][0], work[0][1]))
			continue;
		most = growth;
		text = psprintf(
			" %s runs %s instructions for each operation in place of %s; on %.0f CPUs, %s in place of %s.",
			elided(spot->function, 60), as_exact(work[0][1]), as_exact(work[0][0]),
			sizes[1]->workers, as_exact(work[1][1]), as_exact(work[1][0]));
	}
	return text;
}

static bool
is_flat(const ResultRow *row)
{
	return fmax(-row->simulated_low_pct, row->simulated_high_pct) < 1;
}

/* Such as "falls by 37% to 75% on 96 CPUs". */
static const char *
change_phrase(const ResultRow *row)
{
	double low = floor(fmax(row->simulated_low_pct, -100));
	double high = ceil(fmin(row->simulated_high_pct, 1e6));
	const char *change = is_flat(row) ? "changes by less than 1%"
		: high < 0					  ? psprintf("falls by %.0f%% to %.0f%%", -high, -low)
		: low > 0					  ? psprintf("rises by %.0f%% to %.0f%%", low, high)
									  : psprintf("changes by between %s", as_range(row, " and "));

	return psprintf("%s on %.0f CPUs", change, row->workers);
}

static Point
point_about_patch(const Result *result, const Section *section)
{
	const ResultRow *largest = largest_machine(section);
	bool is_loss = largest->simulated_high_pct < 0;
	bool agree = is_loss || largest->simulated_low_pct > 0;
	Words ranges = {0};
	const char *why = "";

	for (const ResultRow *row = largest; row >= section->rows.items; row--)
		if (ranges.count < MAX_SIDES)
			(void) list_add(&ranges, change_phrase(row));
	if (agree && !is_flat(largest))
		why =
			psprintf("%s%s",
					 bottleneck_sentence(section, largest, is_loss,
										 psprintf("%s the patch, %.0f CPUs spend",
												  is_loss ? "With" : "Without", largest->workers)),
					 what_else_grows(section, largest, is_loss));
	else if (!is_flat(largest))
		why = psprintf(" At %.0f, the runs disagree on the direction.", largest->workers);
	return (Point){
		agree ? size_of_change(is_loss ? largest->simulated_high_pct : largest->simulated_low_pct)
			  : 0,
		psprintf("Simulated, the rate of %s %s.%s%s%s", counted_label(result, section),
				 some_of(&ranges, MAX_SIDES), why, changed_events(largest), growing_work(section))};
}

static Point
point_about_one_server(const Result *result, const Section *section)
{
	const ResultRow *largest = largest_machine(section);
	const char *bottleneck = bottleneck_sentence(section, largest, 0, "They spend");

	return (Point){0,
				   psprintf("Simulated, %.0f CPUs make %s operations of %s a second.%s",
							largest->workers, as_rates(&largest->sides[0].figures, " to "),
							counted_label(result, section),
							*bottleneck ? bottleneck : " No lock or line takes 1% of their time.")};
}

void
add_simulation_points(Points *points, const Result *result)
{
	for_each(section, &result->sections)
		if (section->type == SECTION_SIMULATED)
			(void) list_add(points,
							has_two_sides(section->rows.items)
								? point_about_patch(result, section)
								: point_about_one_server(result, section));
}

static void
add_line(Table *table, const char *label, const ResultRow *row, int side)
{
	const Figures *figures = &row->sides[side].figures;

	add_table_row(table, side == 0 ? label : "  with the patch",
				  side == 0 ? psprintf("%.0f", row->workers) : "",
				  side == 0 ? as_rates(figures, "..") : as_range(row, ".."),
				  as_exact(figures->simulated_failed_swaps), as_exact(figures->simulated_spins),
				  as_exact(figures->simulated_sleeps));
}

static void
put_delays(StringInfo out, const char *lead, const Section *section, const ResultRow *row, int side,
		   int most)
{
	for_each(spot, &section->spots)
		if (is_delay_of(spot, row, side) && most-- > 0)
			put_spot(out,
					 psprintf("%s%s%s", lead, as_percent(spot->time_pct),
							  spot->asleep_pct >= 1 ? psprintf(" (%.0f%% asleep)", spot->asleep_pct)
													: ""),
					 spot, false);
}

void
put_simulation(StringInfo out, const Result *result, const char *lead, Shown *shown)
{
	Table table = {.named = true, .key_columns = 2};
	StringInfo delays = makeStringInfo();

	add_table_row(&table, psprintf("%ssimulated", lead), "CPUs", "ops/s", "failed CAS", "spins",
				  "sleeps");
	for_each(section, &result->sections)
	{
		const ResultRow *largest = largest_machine(section);
		const char *label = counted_label(result, section);

		if (section->type != SECTION_SIMULATED)
			continue;
		for_each(row, &section->rows)
			for (int side = 0; side <= has_two_sides(row); side++)
				add_line(&table, label, row, side);
		for (int side = 0; side <= has_two_sides(largest); side++)
			if (!has_two_sides(largest) || bottleneck_of(section, largest, side) != NULL)
				put_delays(delays,
						   psprintf("%s on %.0f CPUs, %s", label, largest->workers,
									!has_two_sides(largest) ? ""
										: side == 0			? "base, "
															: "patch, "),
						   section, largest, side,
						   has_two_sides(largest) ? 1 : MOST_DELAYS_OF_ONE_SERVER);
	}
	if (table.rows.count == 1)
		return;
	shown->simulation = true;
	end_line(out);
	put_table(out, &table);
	if (delays->len > 0)
		appendStringInfo(out, "\nWhere the simulated CPUs' time goes\n%s", delays->data);
}

/* For --full. */
void
put_simulation_details(StringInfo out, const Section *section)
{
	if (*printable(section->simulated_workload) != '\0')
		put_wrapped(out, "  workload: ", section->simulated_workload);
	for_each(row, &section->rows)
	{
		Table table = {.named = true, .key_columns = 1};

		add_table_row(&table, psprintf("%.0f simulated CPUs", row->workers), "ops/s");
		if (has_two_sides(row))
			add_cell(&table, "with the patch");
		for (int run = 0; run < section->machines.count; run++)
		{
			add_table_row(&table, section->machines.items[run]);
			for (int side = 0; side < 2 && run < row->sides[side].samples.count; side++)
				add_cell(&table, as_rough_count(row->sides[side].samples.items[run]));
		}
		put_table(out, &table);
		for (int side = 0; side <= has_two_sides(row); side++)
			put_delays(out, side == 0 ? "" : "with the patch, ", section, row, side,
					   MAX_SPOTS_PER_SECTION);
	}
}
