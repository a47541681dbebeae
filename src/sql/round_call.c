/*
 * round_call.c
 *	  spinlock_round(), through which spinbench's scheduler runs its rounds.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "leader/fit.h"
#include "leader/progress.h"
#include "sql/arguments.h"
#include "sql/round_call.h"
#include "sql/workload_type.h"
#include "leader/round.h"
#include "platform/clock.h"

#define MOST_SLICES (2 * MAX_SIDES * (MOST_TURNS + 1))

/* The last workload given serves all further sides. */
static int
read_sides(FunctionCallInfo fcinfo, Side *sides)
{
	Datum *names;
	Datum *workloads;
	int count = array_argument(fcinfo, 0, "lock_kinds", MAX_SIDES, &names);
	int workload_count = array_argument(fcinfo, 1, "workloads", count, &workloads);
	Workload workload;

	for (int i = 0; i < count; i++)
	{
		if (i < workload_count)
			workload = workload_from_datum(workloads[i], "workloads");
		sides[i] = choose_side(TextDatumGetCString(names[i]), &workload);
	}
	return count;
}

static int64
checked_number(const char *name, Datum value, int64 least, int64 most)
{
	check_range(name, (double) DatumGetInt64(value), (double) least, (double) most);
	return DatumGetInt64(value);
}

static void
read_slices(FunctionCallInfo fcinfo, int side_count, RoundPlan *plan)
{
	Datum *numbers;
	int count = array_argument(fcinfo, 3, "slices", SLICE_NUMBERS * MOST_SLICES, &numbers);
	int64 latest = clock_ns() + 3 * LONGEST_DURATION_NS;
	uint64 measured_sides = 0;

	plan->slice_count = count / SLICE_NUMBERS;
	plan->slices = palloc(plan->slice_count * sizeof(Slice));
	for (int i = 0; i < plan->slice_count; i++, numbers += SLICE_NUMBERS)
	{
		Slice *slice = &plan->slices[i];
		int64 flags;

		slice->side = (int) checked_number("a side", numbers[0], OTHER_SERVER, side_count - 1);
		slice->settle_ns = checked_number("a settling time", numbers[1], 0, LONGEST_DURATION_NS);
		slice->measure_ns = checked_number("a measuring time", numbers[2], 0, LONGEST_DURATION_NS);
		flags = checked_number("a slice's flags", numbers[3], 0, SLICE_WARM_UP | SLICE_QUICK);
		slice->warm_up = (flags & SLICE_WARM_UP) != 0;
		slice->quick = (flags & SLICE_QUICK) != 0;
		slice->ends_at = checked_number("a slice's end", numbers[4], 0, latest);
		if (slice->side != OTHER_SERVER && !slice->warm_up)
			measured_sides |= UINT64CONST(1) << slice->side;
	}
	if (count % SLICE_NUMBERS != 0 || measured_sides != PG_UINT64_MAX >> (64 - side_count))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("slices must hold %d numbers for each slice, and measure every side",
					   SLICE_NUMBERS));
}

void
answer_round_call(FunctionCallInfo fcinfo)
{
	Rows *rows = result_set(fcinfo);
	Side sides[MAX_SIDES];
	LocalSides row = {sides, read_sides(fcinfo, sides),
					  int_argument(fcinfo, 2, "workers", 1, MAX_WORKERS)};
	RoundPlan plan = {
		.seed = seed_argument(fcinfo, 5),
		.trial = DatumGetBool(datum_argument(fcinfo, 6, "trial")),
		.first = DatumGetBool(datum_argument(fcinfo, 7, "first")),
	};
	Measurement by_side[MAX_SIDES];
	Datum *before;
	int before_count = array_argument(fcinfo, 4, "operations_before", row.count, &before);

	for (int i = 0; i < before_count; i++)
		plan.operations_before[i] = DatumGetInt64(before[i]);
	read_slices(fcinfo, row.count, &plan);
	calibrate_sides(sides, row.count);
	for (int i = 0; i < row.count; i++)
		check_workload_fits(&sides[i].workload, row.workers);

	progress_begin();
	run_local_round(&row, &plan, by_side, NULL);
	for (int i = 0; i < row.count; i++)
	{
		set_integer(rows, "side", i);
		set_text(rows, "measurement", measurement_to_text(&by_side[i]));
		add_row(rows);
	}
}
