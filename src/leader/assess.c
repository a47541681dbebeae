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
#include "platform/build.h"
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

static Warnings
workload_warnings(const Workload *workload, int traits)
{
	double stretch = workload->loops_per_us / machine_loops_per_us();
	const bool applies[WARNING_COUNT] = {
		[WARN_no_shared_mode] =
			workload->shared_pct > 0 && !(traits & (LOCK_HAS_SHARED_MODE | LOCK_IS_NO_LOCK)),
		[WARN_timing_cost] = workload->sample_waits && (traits & LOCK_HIDES_WAITS),
		[WARN_unused_field] = workload_has_unused_field(workload),
		[WARN_miscalibrated] = Max(stretch, 1 / stretch) > MOST_WORK_STRETCH,
	};

	return warnings_that_apply(applies);
}

static Measurement
assess_side(Leader *leader, int number, const RoundFacts *facts, int usable_cpus)
{
	const Workload *workload = &leader->crew.sides[number].workload;
	SideRecord *record = &leader->records[number];
	int traits = leader->crew.sides[number].lock.kind->traits;
	int workers = leader->crew.segment->workers;
	int leaders = workload->pattern != PATTERN_TIGHT;
	int chosen_node = leader->crew.segment->sides[number].lock_node;
	int real_node = chosen_node >= 0 ? node_at(segment_cell(leader->crew.segment, number, 0)) : -1;

	/* A hidden wait shows only through an LWLock's word that it slept. */
	bool counts_waits = !(traits & LOCK_IS_NO_LOCK) &&
		(!(traits & LOCK_HIDES_WAITS) || (traits & LOCK_WAITS_IN_LWLOCK));
	Measurement side = {
		.tally = record->tally,
		.fairness = jain_fairness(record->per_worker, workers),
		.cpus = Min(cpus_for_workers(&record->cpus, workers) + leaders, usable_cpus),
		.page_size = Max(facts->page_size, 0),
		.lock_node_from_1 = real_node + 1,
		.counts_waits = counts_waits,

		/* Readers fight over the cache line, and need never wait for the lock. */
		.should_wait = counts_waits && workers > 1 &&
			!(workload->shared_pct > 0 && (traits & LOCK_HAS_SHARED_MODE)),
		.waits = workload->sample_waits ? &record->waits : NULL,
	};
	bool oversubscribed = workers + leaders > side.cpus;
	const bool applies[WARNING_COUNT] = {
		[WARN_oversubscribed] = oversubscribed,
		[WARN_starved] = record->starved,
		[WARN_throttled] = facts->throttled,
		[WARN_mixed_cores] = mixes_core_kinds(&record->cpus),
		[WARN_misplaced_lock] = real_node != chosen_node,
	};

	add_tally(&side.tally, &facts->metered, 1);
	side.warnings = warnings_that_apply(applies) | workload_warnings(workload, traits);
	if (facts->trial)
	{
		record->facts.workers = workers;
		record->facts.crowded = oversubscribed && leaders == 0;
		record->facts.pinned_otherwise =
			strcmp(workload->pin, leader->crew.sides[0].workload.pin) != 0;
		side.needs = lock_needs(workload, &side, &record->facts);
	}
	return side;
}

void
assess_sides(Leader *leader, const RoundFacts *facts, Measurement *by_side)
{
	Warnings of_build = facts->first ? build_warnings() : 0;
	int usable_cpus = usable_cpu_count();

	for (int side = 0; side < leader->crew.segment->side_count; side++)
	{
		by_side[side] = assess_side(leader, side, facts, usable_cpus);
		by_side[side].warnings |= of_build;
	}
}
