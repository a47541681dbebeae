/*
 * wait_histogram.h
 *	  Wait times, counted in buckets of fixed relative width.
 */
#ifndef COMMON_WAIT_HISTOGRAM_H
#define COMMON_WAIT_HISTOGRAM_H

/* 16 buckets to each doubling, up to 2^40 ns, which is 18 minutes. */
#define WAIT_STEP_BITS 4
#define WAIT_STEPS (1 << WAIT_STEP_BITS)
#define WAIT_BUCKETS ((40 - WAIT_STEP_BITS + 1) * WAIT_STEPS)

typedef struct WaitHistogram
{
	int64 longest_ns;
	int64 longest_cut_ns; /* of those that reached outside the measured window */
	int64 buckets[WAIT_BUCKETS];
} WaitHistogram;

/* "weight" is the number of waits that this one stands for, where only some are timed. */
static inline void
count_wait(WaitHistogram *counts, int64 wait_ns, int64 weight)
{
	int shift = 63 - __builtin_clzll((uint64) wait_ns | WAIT_STEPS) - WAIT_STEP_BITS;
	int64 bucket = (int64) shift * WAIT_STEPS + (wait_ns >> shift);

	counts->buckets[Min(bucket, WAIT_BUCKETS - 1)] += weight;
	counts->longest_ns = Max(counts->longest_ns, wait_ns);
}

static inline int64
bucket_width_ns(int bucket)
{
	return INT64CONST(1) << Max(bucket / WAIT_STEPS - 1, 0);
}

/* The middle of the times that fall into a bucket. */
static inline int64
bucket_wait_ns(int bucket)
{
	int shift = Max(bucket / WAIT_STEPS - 1, 0);

	return ((int64) (bucket - shift * WAIT_STEPS) << shift) + bucket_width_ns(bucket) / 2;
}

static inline void
add_wait_histogram(WaitHistogram *sum, const WaitHistogram *more)
{
	for (int i = 0; i < WAIT_BUCKETS; i++)
		sum->buckets[i] += more->buckets[i];
	sum->longest_ns = Max(sum->longest_ns, more->longest_ns);
	sum->longest_cut_ns = Max(sum->longest_cut_ns, more->longest_cut_ns);
}

#endif /* COMMON_WAIT_HISTOGRAM_H */
