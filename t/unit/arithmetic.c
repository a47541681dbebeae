/*
 * arithmetic.c
 *	  Intervals, verdicts, percentiles and the thresholds of warnings.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/distribution.h"
#include "common/measurement.h"
#include "common/student.h"
#include "common/verdict.h"
#include "properties.h"

#define MOST_PAIRS 30

/* Rounds that differ widely from one another, with the same true ratio. */
static int
draw_pairs(double *baseline, double *candidate, double ratio, double noise)
{
	int pairs = between(2, MOST_PAIRS);

	for (int i = 0; i < pairs; i++)
	{
		baseline[i] = 1e6 * exp(normal());
		candidate[i] = baseline[i] * ratio * exp(noise * normal());
	}
	return pairs;
}

static bool
t_matches_scipy(void)
{
	/* confidence, degrees, scipy.stats.t.ppf(1 - (1 - confidence) / 2, degrees) */
	static const double known[][3] = {
		{0.95, 1, 12.7062047364},	{0.95, 2, 4.30265272991},	 {0.95, 5, 2.57058183661},
		{0.95, 23, 2.06865761042},	{0.99, 4, 4.60409487142},	 {0.5, 9, 0.702722146751},
		{0.9999, 3, 28.0001299856}, {0.998, 100, 3.17373948898}, {0.95, 9999, 1.96020126362}};
	bool all = true;

	for (size_t i = 0; i < lengthof(known); i++)
		all &= close_to(student_t(known[i][0], (int) known[i][1]), known[i][2], 1e-8);
	return all;
}

static bool
interval_covers_the_truth(void)
{
	double baseline[MOST_PAIRS];
	double candidate[MOST_PAIRS];
	Verdict verdict =
		judge(baseline, candidate, draw_pairs(baseline, candidate, 1.07, 0.05), 1, 0.95);

	return verdict.low_pct <= 7 && 7 <= verdict.high_pct;
}

static bool
swapping_sides_inverts_the_ratio(void)
{
	double a[MOST_PAIRS];
	double b[MOST_PAIRS];
	int pairs = draw_pairs(a, b, exp(normal()), 0.1);
	Verdict forth = judge(a, b, pairs, 0, 0.9);
	Verdict back = judge(b, a, pairs, 0, 0.9);

	if (isnan(forth.low_pct))
		return isnan(back.high_pct);
	return close_to((100 + forth.low_pct) * (100 + back.high_pct), 1e4, 1e-6) &&
		(forth.kind == VERDICT_FASTER) == (back.kind == VERDICT_SLOWER);
}

static bool
what_scales_a_round_drops_out(void)
{
	double a[MOST_PAIRS];
	double b[MOST_PAIRS];
	int pairs = draw_pairs(a, b, 1, 0.1);
	Verdict before = judge(a, b, pairs, 1, 0.95);

	if (isnan(before.high_pct))
		return pairs < 6;
	a[0] *= 1000;
	b[0] *= 1000;
	return close_to(judge(a, b, pairs, 1, 0.95).high_pct, before.high_pct, 1e-9);
}

static bool
verdict_follows_its_interval(void)
{
	double a[MOST_PAIRS];
	double b[MOST_PAIRS];
	int pairs = draw_pairs(a, b, 1 + 0.02 * normal(), 0.01 + 0.03 * uniform());
	Verdict v = judge(a, b, pairs, 1, 0.95);
	Verdict corrected = judge(a, b, pairs, 1, confidence_per_row(0.95, between(2, 50)));
	bool within = fmax(-v.low_pct, v.high_pct) <= 1;
	bool spans_zero = v.low_pct <= 0 && v.high_pct >= 0;

	if (isnan(v.low_pct + corrected.low_pct))
		return pairs < 12 && corrected.kind == VERDICT_UNDECIDED;
	return corrected.low_pct < v.low_pct && v.low_pct < v.change_pct && v.change_pct < v.high_pct &&
		(v.kind == VERDICT_SAME) == within &&
		(v.kind == VERDICT_UNDECIDED) == (!within && spans_zero) &&
		(v.kind == VERDICT_UNDECIDED) == (v.data_needed > 1) &&
		(v.kind != VERDICT_FASTER || v.change_pct > 0);
}

static bool
quantiles_are_within_half_a_bucket(void)
{
	static WaitHistogram counts;
	int64 waits[200];
	int count = between(1, lengthof(waits));
	double quantile = uniform();
	int64 weight = between(1, 1000);
	double exact;

	memset(&counts, 0, sizeof(counts));
	for (int i = 0; i < count; i++)
	{
		waits[i] = (i > 0 ? waits[i - 1] : 0) + (int64) exp(22 * uniform() * i / count);
		count_wait(&counts, waits[i], weight);
	}
	exact = (double) waits[(int) ceil(quantile * count) - 1];
	return close_to(wait_quantile_ns(&counts, quantile), exact, 1.0 / 32) &&
		fabs(smooth_wait_quantile_ns(&counts, quantile) - exact) <= exact / 16 + 1 &&
		wait_quantile_ns(&counts, 1) == (double) waits[count - 1];
}

static bool
fairness_is_the_share_that_works(void)
{
	int64 counts[64] = {0};
	int workers = between(1, 64);
	int busy = between(1, workers);
	int64 each = between(1, 1000000000);

	for (int i = 0; i < busy; i++)
		counts[i] = each;
	return close_to(jain_fairness(counts, workers), (double) busy / workers, 1e-12);
}

static bool
few_pairs_without_spread_are_no_evidence(void)
{
	double a[MOST_PAIRS];
	double b[MOST_PAIRS];
	int pairs = between(2, MOST_PAIRS);
	Verdict v;

	for (int i = 0; i < pairs; i++)
		b[i] = 1.15 * (a[i] = between(1, 1000));
	v = judge(a, b, pairs, 1, 0.95);
	return pairs < 6 ? v.kind == VERDICT_UNDECIDED && isnan(v.low_pct) && v.data_needed > 1
					 : v.kind == VERDICT_FASTER && v.low_pct < v.high_pct;
}

/* A second of work on so many CPUs, of which others had "foreign" while ours lacked "ready". */
static bool
is_called_busy(int cpus, double ready, double foreign)
{
	Measurement run = {.fairness = 1, .cpus = cpus};

	run.tally = (Tally){.elapsed_ns = NANOS_PER_SEC,
						.metered_ns = NANOS_PER_SEC,
						.meter_readings = cpus,
						.ready_ns = (int64) (ready * NANOS_PER_SEC),
						.foreign_ns = (int64) (foreign * NANOS_PER_SEC)};
	return measurement_warnings(&run) == WARNING_BIT(WARN_busy_machine);
}

static bool
one_neighbour_is_noticed_among_many_cpus(void)
{
	int cpus = between(1, 256);

	return is_called_busy(cpus, 0.5, 0.5) && !is_called_busy(cpus, cpus, 0.001 * cpus) &&
		!is_called_busy(cpus, 0.001 * cpus, cpus);
}

void
test_arithmetic(void)
{
	/* Four standard deviations either way. */
	report(abs(count_true(interval_covers_the_truth, 20000) - 19000) < 124,
		   "95% of intervals cover the truth");
	ALWAYS(t_matches_scipy, 1);
	ALWAYS(swapping_sides_inverts_the_ratio, 2000);
	ALWAYS(what_scales_a_round_drops_out, 2000);
	ALWAYS(verdict_follows_its_interval, 5000);
	ALWAYS(few_pairs_without_spread_are_no_evidence, 500);
	ALWAYS(quantiles_are_within_half_a_bucket, 5000);
	ALWAYS(fairness_is_the_share_that_works, 2000);
	ALWAYS(one_neighbour_is_noticed_among_many_cpus, 500);
}
