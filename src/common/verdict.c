/*
 * verdict.c
 *	  From rates per round to intervals and verdicts.
 *
 * All intervals are t intervals on logarithms: what slows the machine for a
 * while scales both sides of a round alike, and drops out of their ratio.  No
 * outlier is removed, because in a lock test the stalls are the finding.
 */
#include "common/base.h"

#include "common/student.h"
#include "common/verdict.h"

const char *const verdict_names[] = {"undecided", "same", "faster", "slower", NULL};

/* Ratios that differ by less than this have been rounded, or made up. */
#define LEAST_SPREAD 1e-4

/* A longer try also has more pairs, at least about so many. */
#define AMPLE_PAIRS 24

/* Welford's method. */
void
add_sample(Moments *moments, double value)
{
	double deviation = value - moments->mean;

	moments->mean += deviation / ++moments->count;
	moments->squares += deviation * (value - moments->mean);
}

double
standard_deviation(const Moments *moments)
{
	return moments->count > 1 ? sqrt(moments->squares / (moments->count - 1)) : NAN;
}

/* With no spread to go by, pairs tell no more than as many tosses of a coin. */
static double
pairs_for_sign_test(double confidence)
{
	return ceil(1 - log2(1 - confidence));
}

/* Of the interval round the mean; NaN if the samples give none. */
double
half_width(const Moments *logs, double confidence)
{
	double spread = standard_deviation(logs);

	if (logs->count < 2 || (spread < LEAST_SPREAD && logs->count < pairs_for_sign_test(confidence)))
		return NAN;
	return student_t(confidence, logs->count - 1) * fmax(spread, LEAST_SPREAD) / sqrt(logs->count);
}

/*
 * About how many times the data would decide an undecided comparison.
 *
 * An interval that is no wider than the margin always decides: it either fits
 * the margin or excludes zero.  A wider one does if the change is large, but
 * the change seen so far may be luck, so only a cautious part of it is used.
 */
static double
data_needed(const Moments *ratios, double margin_pct, double confidence)
{
	double error = standard_deviation(ratios) / sqrt(ratios->count);
	double change = fabs(ratios->mean);
	double enough = fmax(log1p(margin_pct / 100) / 2,
						 (change - student_t(0.9, ratios->count - 1) * error) / 1.5);
	double excess;

	if (isnan(half_width(ratios, confidence)))
		return pairs_for_sign_test(confidence) / ratios->count;
	excess = student_t(confidence, Max(ratios->count, AMPLE_PAIRS) - 1) * error /
		(margin_pct > 0 ? enough : fmax(enough, change / 3));
	return fmax(excess * excess, 2);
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
		verdict.data_needed = data_needed(&ratios, margin_pct, confidence);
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
