/*
 * properties.c
 *	  Seeded property tests of the arithmetic and the parsers.  Prints TAP.
 */
#include "postgres_fe.h"

#include <math.h>

#include "analysis/distribution.h"
#include "analysis/schedule.h"
#include "analysis/student.h"
#include "analysis/verdict.h"
#include "analysis/warnings.h"
#include "platform/cpulist.h"
#include "platform/random.h"
#include "values.h"

#define MOST_PAIRS 30

static uint64 seed = 20220406;
static int tests;

static double
uniform(void)
{
	return ldexp((double) (random_next(&seed) >> 11) + 0.5, -53);
}

static double
normal(void)
{
	return sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
}

static int
between(int least, int most)
{
	return least + (int) random_below(&seed, most - least + 1);
}

static bool
close_to(double value, double expected, double tolerance)
{
	return fabs(value - expected) <= tolerance * fmax(fabs(expected), 1);
}

static void
report(bool holds, const char *name)
{
	printf("%sok %d - %s\n", holds ? "" : "not ", ++tests, name);
}

static int
count_true(bool (*trial)(void), int tries)
{
	int count = 0;

	for (int i = 0; i < tries; i++)
		count += trial();
	return count;
}

#define ALWAYS(trial, tries) report(count_true(trial, tries) == (tries), #trial)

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

	a[0] *= 1000;
	b[0] *= 1000;
	return close_to(judge(a, b, pairs, 1, 0.95).high_pct, before.high_pct, 1e-9);
}

static bool
verdict_follows_its_interval(void)
{
	double a[MOST_PAIRS];
	double b[MOST_PAIRS];
	int pairs = draw_pairs(a, b, 1 + 0.02 * normal(), 0.03 * uniform());
	Verdict v = judge(a, b, pairs, 1, 0.95);
	Verdict corrected = judge(a, b, pairs, 1, confidence_per_row(0.95, between(2, 50)));
	bool within = fmax(-v.low_pct, v.high_pct) <= 1;
	bool spans_zero = v.low_pct <= 0 && v.high_pct >= 0;

	return corrected.low_pct < v.low_pct && v.low_pct < v.change_pct && v.change_pct < v.high_pct &&
		(v.kind == VERDICT_SAME) == within &&
		(v.kind == VERDICT_UNDECIDED) == (!within && spans_zero) &&
		(v.kind == VERDICT_UNDECIDED) == (v.data_needed > 1) &&
		(v.kind != VERDICT_FASTER || v.change_pct > 0);
}

static bool
quantiles_are_within_half_a_bucket(void)
{
	static WaitCounts counts;
	int64 waits[200];
	int count = between(1, lengthof(waits));
	double quantile = uniform();
	double exact;

	memset(&counts, 0, sizeof(counts));
	for (int i = 0; i < count; i++)
	{
		waits[i] = (i > 0 ? waits[i - 1] : 0) + (int64) exp(22 * uniform() * i / count);
		count_wait(&counts, waits[i]);
	}
	exact = (double) waits[(int) ceil(quantile * count) - 1];
	return close_to(wait_quantile_ns(&counts, quantile), exact, 1.0 / 32) &&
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
schedule_spends_the_duration(void)
{
	int rounds = uniform() < 0.5 ? 0 : between(2, 100);
	int64 side_ns = (int64) (Max(rounds, 2) * (double) SHORTEST_SLICE_NS * exp(13 * uniform()));
	int64 wanted_ns = (int64) (USUAL_SLICE_NS * exp(6 * uniform()));
	Schedule plan = plan_schedule(side_ns, wanted_ns, between(1, 1024), rounds);

	return plan.rounds >= 2 && (rounds == 0 || plan.rounds == rounds) &&
		plan.slice_ns >= SHORTEST_SLICE_NS && (plan.slice_ns >= wanted_ns || plan.turns == 1) &&
		close_to((double) plan.slice_ns * plan.turns * plan.rounds, (double) side_ns, 1e-5);
}

static bool
many_workers_get_few_rounds(void)
{
	return plan_schedule(NANOS_PER_SEC, USUAL_SLICE_NS, 2, 0).rounds == 24 &&
		plan_schedule(NANOS_PER_SEC, USUAL_SLICE_NS, 192, 0).rounds == 6;
}

static bool
only_short_slices_get_a_brief_warm_up(void)
{
	return plan_schedule(NANOS_PER_SEC, USUAL_SLICE_NS, 8, 0).warm_up &&
		!plan_schedule(NANOS_PER_SEC, 200 * NANOS_PER_MS, 8, 0).warm_up;
}

static bool
every_order_is_as_likely(void)
{
	int seen[3][3][3] = {0};
	int order[3];
	int orders = 0;

	for (int i = 0; i < 60000; i++)
	{
		shuffle_sides(order, 3, &seed);
		seen[order[0]][order[1]][order[2]]++;
	}
	for (int first = 0; first < 3; first++)
		for (int step = 1; step < 3; step++)
			orders += abs(seen[first][(first + step) % 3][(first + 2 * step) % 3] - 10000) < 400;
	return orders == 6;
}

static bool
default_counts_rise_to_the_limit(void)
{
	int counts[MAX_DEFAULT_COUNTS];
	int cpus = between(1, 4096);
	int most = between(1, 1024);
	int found = default_worker_counts(cpus, most, counts);
	bool rising = counts[0] == 1;

	for (int i = 1; i < found; i++)
		rising &= counts[i] > counts[i - 1] && counts[i] <= 2 * counts[i - 1];
	return rising && counts[found - 1] == Min(2 * cpus, most);
}

static bool
default_counts_on_12_cpus(void)
{
	static const int expected[] = {1, 2, 4, 8, 11, 12, 24};
	int counts[MAX_DEFAULT_COUNTS];

	return default_worker_counts(12, 1024, counts) == lengthof(expected) &&
		memcmp(counts, expected, sizeof(expected)) == 0;
}

static bool
lists_read_back(void)
{
	static CpuList list;
	Counts counts;
	int first = between(1, 4000);
	int span = between(0, 90);
	int last = between(1, 4095);

	return cpulist_parse(psprintf("%d-%d, %d", first, first + span, last), &list) &&
		list.count == span + 2 && list.cpus[span] == first + span && list.cpus[span + 1] == last &&
		!cpulist_parse(psprintf("%d-%d", first, first - 1), &list) &&
		parse_counts(psprintf("%d, %d", first, last), 4095, &counts) && counts.length == 2 &&
		counts.values[1] == last && !parse_counts(psprintf("%d", first + 1), first, &counts) &&
		!parse_counts(psprintf("%d,", first), first, &counts);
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

/* No one server can show these both firing and not firing. */
static bool
build_and_clock_warnings_follow_the_facts(void)
{
	Circumstances run = {.workers = 1,
						 .fairness = 1,
						 .work_stretch = 1,
						 .assert_build = uniform() < 0.5,
						 .coarse_clock = uniform() < 0.5};

	return find_warnings(&run) ==
		(run.assert_build ? WARNING_BIT(WARN_assert_build) : 0) +
		(run.coarse_clock ? WARNING_BIT(WARN_coarse_clock) : 0);
}

int
main(void)
{
	/* Four standard deviations either way. */
	report(abs(count_true(interval_covers_the_truth, 20000) - 19000) < 124,
		   "95% of intervals cover the truth");
	ALWAYS(t_matches_scipy, 1);
	ALWAYS(swapping_sides_inverts_the_ratio, 2000);
	ALWAYS(what_scales_a_round_drops_out, 2000);
	ALWAYS(verdict_follows_its_interval, 5000);
	ALWAYS(quantiles_are_within_half_a_bucket, 5000);
	ALWAYS(fairness_is_the_share_that_works, 2000);
	ALWAYS(schedule_spends_the_duration, 20000);
	ALWAYS(many_workers_get_few_rounds, 1);
	ALWAYS(only_short_slices_get_a_brief_warm_up, 1);
	ALWAYS(every_order_is_as_likely, 1);
	ALWAYS(default_counts_rise_to_the_limit, 5000);
	ALWAYS(default_counts_on_12_cpus, 1);
	ALWAYS(lists_read_back, 2000);
	ALWAYS(durations_read_back, 2000);
	ALWAYS(build_and_clock_warnings_follow_the_facts, 50);
	printf("1..%d\n", tests);
	return 0;
}
