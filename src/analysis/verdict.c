/*
 * verdict.c
 *	  From rates per round to intervals and verdicts.
 *
 * All intervals are t intervals on logarithms: what slows the machine for a
 * while scales both sides of a round alike, and drops out of their ratio.  No
 * outlier is removed, because in a lock test the stalls are the finding.
 */
#include "c.h"

#include <math.h>

#include "analysis/student.h"
#include "analysis/verdict.h"

#define AMPLE_PAIRS 24

/* Welford's running mean and sum of squared deviations. */
typedef struct Moments
{
	int count;
	double mean;
	double squares;
} Moments;

static void
add_sample(Moments *moments, double value)
{
	double deviation = value - moments->mean;

	moments->mean += deviation / ++moments->count;
	moments->squares += deviation * (value - moments->mean);
}

static double
standard_deviation(const Moments *moments)
{
	return moments->count > 1 ? sqrt(moments->squares / (moments->count - 1)) : NAN;
}

static double
half_width(const Moments *moments, double confidence)
{
	if (moments->count < 2)
		return NAN;
	return student_t(confidence, moments->count - 1) * standard_deviation(moments) /
		sqrt(moments->count);
}

Verdict
judge(const double *baseline, const double *candidate, int pairs, double margin_pct,
	  double confidence)
{
	Moments ratios = {0};
	Verdict verdict = {.kind = VERDICT_UNDECIDED, .data_needed = NAN};
	double half;

	for (int i = 0; i < pairs; i++)
		add_sample(&ratios, log(candidate[i]) - log(baseline[i]));
	half = half_width(&ratios, confidence);
	verdict.change_pct = 100 * expm1(ratios.mean);
	verdict.low_pct = 100 * expm1(ratios.mean - half);
	verdict.high_pct = 100 * expm1(ratios.mean + half);

	if (verdict.low_pct >= -margin_pct && verdict.high_pct <= margin_pct)
		verdict.kind = VERDICT_SAME;
	else if (verdict.low_pct > 0)
		verdict.kind = VERDICT_FASTER;
	else if (verdict.high_pct < 0)
		verdict.kind = VERDICT_SLOWER;
	else if (pairs > 1)
	{
		/* The interval must clear zero or fit the margin; twice that is safer. */
		double room = fmax(fabs(ratios.mean), log1p(margin_pct / 100) - fabs(ratios.mean));

		/* More data also comes in more pairs, which shrinks t. */
		double excess = half / room * student_t(confidence, Max(pairs, AMPLE_PAIRS) - 1) /
			student_t(confidence, pairs - 1);

		verdict.data_needed = 2 * fmax(excess * excess, 1);
	}
	return verdict;
}

Summary
summarize(const double *rates, int count, double confidence)
{
	Moments logs = {0};
	Moments plain = {0};
	double best = 0;
	double half;

	for (int i = 0; i < count; i++)
	{
		add_sample(&logs, log(rates[i]));
		add_sample(&plain, rates[i]);
		best = fmax(best, rates[i]);
	}
	half = half_width(&logs, confidence);
	return (Summary){exp(logs.mean), exp(logs.mean - half), exp(logs.mean + half), best,
					 standard_deviation(&plain)};
}

/* Bonferroni: at this level for each, all rows hold together at the first. */
double
confidence_per_row(double confidence, int rows)
{
	return rows == 1 ? confidence : 1 - (1 - confidence) / rows;
}

const char *
verdict_name(VerdictKind kind)
{
	static const char *const names[] = {"undecided", "same", "faster", "slower"};

	return names[kind];
}
