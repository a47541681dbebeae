/*
 * experiment.c
 *	  Measuring some sides at one worker count.
 *
 * The sides take short turns in random order, so that both meet the same
 * machine.  Slices of one round share processes and memory and are not
 * independent, so a round yields one sample for each side.
 */
#include "postgres.h"

#include "analysis/distribution.h"
#include "analysis/experiment.h"
#include "harness/progress.h"
#include "harness/work.h"
#include "platform/build.h"
#include "platform/cgroup.h"
#include "platform/random.h"
#include "platform/topology.h"

/* A slice should outlast by this much the waits that fill this much time. */
#define SLICE_TO_WAIT_RATIO 10
#define WEIGHTY_SHARE 0.1

#define ACQUISITIONS_PER_SLICE 500

/* Long beside the time that the scheduler takes to switch or move processes. */
#define SCHEDULER_SLICE_NS (200 * NANOS_PER_MS)

/* The machine's counters as a measurement begins. */
typedef struct Meter
{
	int64 at;
	int64 throttled_periods;
	int64 stolen_ns;
} Meter;

static Meter
read_meter(void)
{
	return (Meter){clock_ns(), cgroup_cpu_quota().throttled_periods, stolen_ns_per_cpu()};
}

/* One speed for all sides, or its error would pass for their difference. */
void
calibrate_sides(Experiment *experiment)
{
	double given = experiment->sides[0].workload.loops_per_us;

	experiment->machine_loops_per_us = measure_loops_per_us();
	for (int i = 0; i < experiment->side_count; i++)
	{
		Workload *workload = &experiment->sides[i].workload;

		if (workload->loops_per_us != 0 && workload->loops_per_us != given)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("loops_per_us must be the same in both workloads"),
					errhint("Vary hold_ns or think_ns instead."));
		workload->loops_per_us = given;
		calibrate_workload(workload, experiment->machine_loops_per_us);
	}
}

static bool
is_oversubscribed(const Workload *workload, int workers)
{
	CpuList cpus;

	workload_cpus(workload, &cpus);
	for (int i = 0; i < Min(cpus.count, workers); i++)
		if (cpulist_position(&cpus, cpus.cpus[i]) != i)
			return true;
	if (cpus.count > 0 && workers > cpus.count)
		return true;
	return workers + (workload_pattern(workload) != PATTERN_TIGHT) > usable_cpu_count();
}

static void
add_warnings(const Experiment *experiment, Outcome *outcome, Meter start, bool slices_too_short)
{
	Meter end = read_meter();
	Circumstances run = {
		.workers = experiment->workers,
		.slices = (int64) outcome->schedule.rounds * outcome->schedule.turns,
		.slices_too_short = slices_too_short,
		.throttled_periods = end.throttled_periods - start.throttled_periods,
		.stolen_ns = end.stolen_ns - start.stolen_ns,
		.wall_ns = end.at - start.at,
		.coarse_clock = clock_is_coarse(),
		.assert_build = server_has_assertions(),
		.header_mismatch = headers_differ_from_server(),
	};

	for (int i = 0; i < experiment->side_count; i++)
	{
		const Side *side = &experiment->sides[i];
		SideOutcome *measured = &outcome->sides[i];

		run.lock_traits = side->lock.kind->traits;
		run.shared_pct = side->workload.shared_pct;
		run.sample_waits = side->workload.sample_waits;
		run.unused_field = workload_has_unused_field(&side->workload);
		run.work_stretch = side->workload.loops_per_us / experiment->machine_loops_per_us;
		run.elapsed_ns = measured->totals.elapsed_ns;
		run.acquisitions = measured->totals.tally.acquisitions;
		run.contended = measured->totals.tally.contended;
		run.sleeps = measured->totals.tally.sleeps;
		run.fairness = measured->fairness;
		run.oversubscribed = is_oversubscribed(&side->workload, experiment->workers);
		run.starved = measured->totals.starved;
		measured->warnings = find_warnings(&run);
	}
}

static void
add_round(SideOutcome *sum, const Totals *round, int number, int workers)
{
	sum->rates[number] =
		(double) round->tally.acquisitions * NANOS_PER_SEC / (double) round->elapsed_ns;

	/* Not from the grand totals: a different worker may starve in each round. */
	sum->fairness += (jain_fairness(round->per_worker, workers) - sum->fairness) / (number + 1);
	sum->totals.elapsed_ns += round->elapsed_ns;
	sum->totals.starved |= round->starved;
	add_tally(&sum->totals.tally, &round->tally);
	add_wait_counts(&sum->totals.waits, &round->waits);
	memcpy(sum->totals.per_worker, round->per_worker, sizeof(round->per_worker));
}

/* Every turn, the warm-up too, has each side once in a fresh random order. */
static int
draw_slices(Slice *slices, int side_count, const Schedule *schedule, uint64 *random)
{
	int count = 0;

	for (int turn = schedule->warm_up ? -1 : 0; turn < schedule->turns; turn++)
	{
		int order[MAX_SIDES];

		shuffle_sides(order, side_count, random);
		for (int i = 0; i < side_count; i++)
		{
			if (turn < 0)
				slices[count++] =
					(Slice){order[i], 0, Min(schedule->slice_ns, USUAL_SLICE_NS) / 2, true};
			else
				slices[count++] = (Slice){order[i], schedule->settle_ns, schedule->slice_ns, false};
		}
	}
	return count;
}

static Outcome
run_schedule(const Experiment *experiment, Schedule schedule, bool slices_too_short)
{
	int side_count = experiment->side_count;
	Outcome outcome = {.schedule = schedule, .sides = palloc0(side_count * sizeof(SideOutcome))};
	Slice *slices = palloc((Size) (schedule.turns + 1) * side_count * sizeof(Slice));
	Totals *totals = palloc(side_count * sizeof(Totals));
	RoundPlan plan = {.sides = experiment->sides,
					  .side_count = side_count,
					  .workers = experiment->workers,
					  .slices = slices};
	uint64 random = experiment->seed + experiment->workers;
	Meter start = read_meter();

	for (int i = 0; i < side_count; i++)
		outcome.sides[i].rates = palloc(schedule.rounds * sizeof(double));
	for (int round = 0; round < schedule.rounds; round++)
	{
		plan.seed = random_next(&random);
		plan.slice_count = draw_slices(slices, side_count, &schedule, &random);
		plan.page_size = round == 0 ? &outcome.page_size : NULL;
		memset(totals, 0, side_count * sizeof(Totals));
		run_round(&plan, totals);
		for (int i = 0; i < side_count; i++)
			add_round(&outcome.sides[i], &totals[i], round, experiment->workers);
	}
	add_warnings(experiment, &outcome, start, slices_too_short);
	pfree(totals);
	pfree(slices);
	return outcome;
}

/* One unbroken run. */
Outcome
run_once(const Experiment *experiment)
{
	int64 settle_ns = Min(experiment->side_ns / 10, 200 * NANOS_PER_MS);

	return run_schedule(
		experiment,
		(Schedule){
			.rounds = 1, .turns = 1, .slice_ns = experiment->side_ns, .settle_ns = settle_ns},
		false);
}

/*
 * A slice starts with nobody asleep, so it tells the truth only if it is long
 * beside the waits.  A short trial, which counts for nothing else, finds them.
 */
static int64
slice_needed_ns(const Experiment *experiment)
{
	int side_count = experiment->side_count;
	int64 trial_ns = Max(Min(experiment->side_ns / 30, NANOS_PER_SEC), USUAL_SLICE_NS);
	Side sides[MAX_SIDES];
	Slice slices[MAX_SIDES];
	RoundPlan plan = {sides, side_count, experiment->workers, slices, side_count, experiment->seed,
					  NULL};
	Totals *totals = palloc0(side_count * sizeof(Totals));
	int64 needed = USUAL_SLICE_NS;

	for (int i = 0; i < side_count; i++)
	{
		sides[i] = experiment->sides[i];
		sides[i].workload.sample_waits = true;
		slices[i] = (Slice){i, trial_ns / 10, trial_ns, false};
	}
	run_round(&plan, totals);
	progress_add(-trial_ns * side_count);

	for (int i = 0; i < side_count; i++)
	{
		double worker_ns = (double) totals[i].elapsed_ns * experiment->workers;
		int64 for_waits =
			SLICE_TO_WAIT_RATIO * weighty_wait_ns(&totals[i].waits, WEIGHTY_SHARE * worker_ns);
		int64 for_work =
			ACQUISITIONS_PER_SLICE * totals[i].elapsed_ns / totals[i].tally.acquisitions;

		needed = Max(needed, Max(for_waits, for_work));
		if (workload_pattern(&sides[i].workload) == PATTERN_TIGHT &&
			is_oversubscribed(&sides[i].workload, experiment->workers))
			needed = Max(needed, SCHEDULER_SLICE_NS);

		/* Workers that are let loose stay at first where they were pinned. */
		if (strcmp(sides[i].workload.pin, sides[0].workload.pin) != 0)
			needed = Max(needed, SCHEDULER_SLICE_NS);
	}
	pfree(totals);
	return needed;
}

Outcome
run_interleaved(const Experiment *experiment)
{
	int64 needed_ns = slice_needed_ns(experiment);
	Schedule schedule =
		plan_schedule(experiment->side_ns, needed_ns, experiment->workers, experiment->rounds);

	return run_schedule(experiment, schedule, schedule.slice_ns < needed_ns / 2);
}
