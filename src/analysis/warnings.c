/*
 * warnings.c
 *	  When each warning is given.
 */
#include "c.h"

#include "analysis/warnings.h"
#include "locks/traits.h"
#include "platform/clock.h"

#define LEAST_CONTENDED_SHARE 0.01
#define LEAST_FAIRNESS 0.9
#define MOST_STOLEN_SHARE 0.02
#define MOST_WORK_STRETCH 1.5

/* The kernel counts stolen time in ticks, and one tick proves nothing. */
#define LEAST_STOLEN_NS (15 * NANOS_PER_MS)

/* One acquisition more or less in a slice must not matter. */
#define LEAST_ACQUISITIONS_PER_SLICE 100

const WarningText warning_texts[WARNING_COUNT] = {
#define WARNING_CODE(code, meaning) {#code, meaning},
#include "analysis/warning_list.h"
#undef WARNING_CODE
};

static bool
hardly_met(const Circumstances *run)
{
	/* Waiters that sleep make few attempts, yet they did meet. */
	double asleep_ns = (double) run->sleeps * NANOS_PER_MS;

	/* These fight over the cache line, and need never wait for the lock. */
	if ((run->lock_traits & LOCK_IS_NO_LOCK) ||
		(run->shared_pct > 0 && (run->lock_traits & LOCK_HAS_SHARED_MODE)))
		return false;
	return run->workers > 1 &&
		(double) run->contended < LEAST_CONTENDED_SHARE * (double) run->acquisitions &&
		asleep_ns < LEAST_CONTENDED_SHARE * (double) run->elapsed_ns;
}

Warnings
find_warnings(const Circumstances *run)
{
	const bool applies[WARNING_COUNT] = {
		[WARN_uncontended] = hardly_met(run),
		[WARN_oversubscribed] = run->oversubscribed,
		[WARN_starved] = run->starved,
		[WARN_unfair] = (run->fairness < LEAST_FAIRNESS),
		[WARN_throttled] = (run->throttled_periods > 0),
		[WARN_steal] = run->stolen_ns >= LEAST_STOLEN_NS &&
			(double) run->stolen_ns > MOST_STOLEN_SHARE * (double) run->wall_ns,
		[WARN_coarse_clock] = run->coarse_clock,
		[WARN_assert_build] = run->assert_build,
		[WARN_header_mismatch] = run->header_mismatch,
		[WARN_no_shared_mode] =
			run->shared_pct > 0 && !(run->lock_traits & (LOCK_HAS_SHARED_MODE | LOCK_IS_NO_LOCK)),
		[WARN_timing_cost] = run->sample_waits && (run->lock_traits & LOCK_HIDES_WAITS),
		[WARN_unused_field] = run->unused_field,
		[WARN_miscalibrated] = Max(run->work_stretch, 1 / run->work_stretch) > MOST_WORK_STRETCH,
		[WARN_short_run] =
			run->slices_too_short || run->acquisitions < LEAST_ACQUISITIONS_PER_SLICE * run->slices,
	};
	Warnings warnings = 0;

	for (int code = 0; code < WARNING_COUNT; code++)
		warnings |= applies[code] ? WARNING_BIT(code) : 0;
	return warnings;
}

/* If either side contended, the comparison was about contention. */
Warnings
warnings_of_pair(Warnings baseline, Warnings candidate)
{
	return (baseline | candidate) & ~((baseline ^ candidate) & WARNING_BIT(WARN_uncontended));
}
