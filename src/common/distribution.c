/*
 * distribution.c
 *	  How waits are spread over time, and acquisitions over workers.
 */
#include "common/base.h"

#include "common/distribution.h"

/* With "interpolate", the waits in a bucket are taken to be spread evenly over it. */
static double
quantile_ns(const WaitHistogram *waits, double quantile, bool interpolate)
{
	int64 total = 0;
	int64 rank;
	int bucket = 0;
	double from_middle;

	for (int i = 0; waits != NULL && i < WAIT_BUCKETS; i++)
		total += waits->buckets[i];
	if (total == 0)
		return NAN;

	rank = (int64) ceil(quantile * (double) total);
	if (rank >= total)
		return (double) waits->longest_ns;
	while (rank > waits->buckets[bucket])
		rank -= waits->buckets[bucket++];
	from_middle = interpolate ? (double) rank / (double) waits->buckets[bucket] - 0.5 : 0;
	return fmin((double) bucket_wait_ns(bucket) + from_middle * (double) bucket_width_ns(bucket),
				(double) waits->longest_ns);
}

/* Within half a bucket, about 3%; the quantile 1 is the exact maximum. */
double
wait_quantile_ns(const WaitHistogram *waits, double quantile)
{
	return quantile_ns(waits, quantile, false);
}

/* For samples.  By buckets alone, a side would often have one figure in every round, and seem free of noise. */
double
smooth_wait_quantile_ns(const WaitHistogram *waits, double quantile)
{
	return quantile_ns(waits, quantile, true);
}

/*
 * How long the waits are that matter.  Going down from the longest, returns the
 * length at which they add up to total_ns, or 0 if they never do.
 */
int64
weighty_wait_ns(const WaitHistogram *waits, double total_ns)
{
	for (int i = WAIT_BUCKETS - 1; waits != NULL && i > 0; i--)
	{
		total_ns -= (double) waits->buckets[i] * (double) bucket_wait_ns(i);
		if (total_ns <= 0)
			return bucket_wait_ns(i);
	}
	return 0;
}

/* 1 if all did equally much, 1/workers if one did everything. */
double
jain_fairness(const int64 *counts, int workers)
{
	double sum = 0;
	double squares = 0;

	for (int i = 0; i < workers; i++)
	{
		sum += (double) counts[i];
		squares += (double) counts[i] * (double) counts[i];
	}
	return sum > 0 ? fmin(sum * sum / (workers * squares), 1) : NAN;
}
