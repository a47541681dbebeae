/*
 * assess.c
 *	  From the leader's records of a round to a measurement for each side.
 *
 * The warnings given here follow from the workload, the build or the machine.
 * Those that depend on the counts come later, from the sum of all rounds.
 */
#include "postgres.h"

#include "common/distribution.h"
#include "leader/assess.h"
#include "leader/fit.h"
#include "leader/placement.h"
#include "platform/affinity.h"
#include "leader/build.h"
#include "platform/pages.h"

#define MOST_WORK_STRETCH 1.5

static Warnings
build_warnings(void)
{
	const bool applies[WARNING_COUNT] = {
		[WARN_coarse_clock] = clock_is_coarse(),
		[WARN_assert_build] = server_has_assertions(),
		[WARN_unoptimized_build] = !server_is_optimized(),
		[WARN_header_mismatch] = headers_differ_from_server(),
	};

	return warnings_that_apply(applies);
}

static double
fairness_of(Segment *segment, int side)
{
	int64 operations[MAX_WORKERS];

	for (int worker = 0; worker < segment->workers; worker++)
		operations[worker] = segment_side_workers(segment, side)[worker].operations;
	return jain_fairness(operations, segment->workers);
}

/* What the workers and the leader counted. */
static Measurement
gather_counts(const Participant *me, const SideRecord *record, const RoundFacts *round)
{
	Measurement side = {
		.tally = me->shared->totals,
		.fairness = fairness_of(me->segment, me->side_number),
		.page_size = me->shared->memory.common_size > 0 ? Max(round->page_size, 0) : 0,
		.waits = &me->shared->waits,
		.waits_are_sampled = !me->side->workload.sample_waits,
		.events = record->events,
	};

	side.tally.unproven_rounds = me->shared->unproven;
	add_tally(&side.tally, &me->shared->times, 1);
	add_tally(&side.tally, &round->metered, 1);
	return side;
}

static Measurement
assess_side(Leader *leader, int number, const RoundFacts *round, int usable_cpus)
{
	const Participant *me = &leader->workers.sides[number];
	const Workload *workload = &me->side->workload;
	const SideRecord *record = &leader->records[number];
	Measurement side = gather_counts(me, record, round);
	int workers = me->segment->workers;

	/* A leader that feeds a ring needs a CPU as much as a worker does. */
	int working_leaders = me->side->operation->lead != NULL;
	int cpus = Min(cpus_for_workers(&record->cpus, workers) + working_leaders, usable_cpus);
	bool oversubscribed = workers + working_leaders > cpus;
	int chosen_node = me->shared->memory.node;
	int real_node = chosen_node >= 0 ? node_at(common_memory(me)) : -1;

	/* A given speed of the work routine may be another machine's. */
	double work_stretch =
		workload->loops_per_us > 0 ? workload->loops_per_us / machine_loops_per_us() : 1;
	const bool applies[WARNING_COUNT] = {
		[WARN_oversubscribed] = oversubscribed,
		[WARN_starved] = record->starved,
		[WARN_throttled] = round->throttled,
		[WARN_mixed_cores] = mixes_core_kinds(&record->cpus),
		[WARN_misplaced_lock] = real_node != chosen_node,
		[WARN_miscalibrated] = Max(work_stretch, 1 / work_stretch) > MOST_WORK_STRETCH,
	};
	TrialFacts trial = {
		.workers = workers,
		.crowded = oversubscribed && working_leaders == 0,
		.timetabled = round->timetabled,
		.pinned_otherwise = strcmp(workload->pin, leader->workers.sides[0].side->workload.pin) != 0,
	};

	side.cpus = cpus;
	side.lock_node_from_1 = real_node + 1;
	side.warnings = warnings_that_apply(applies);
	if (me->side->operation->describe != NULL)
		me->side->operation->describe(me, &side, &trial);
	if (round->trial)
		side.needs = slice_needs(workload, &side, &trial);
	return side;
}

void
assess_sides(Leader *leader, const RoundFacts *facts, Measurement *by_side)
{
	Warnings of_build = facts->first ? build_warnings() : 0;
	int usable_cpus = usable_cpu_count();

	for (int side = 0; side < leader->workers.segment->side_count; side++)
	{
		by_side[side] = assess_side(leader, side, facts, usable_cpus);
		by_side[side].warnings |= of_build;
	}
}
