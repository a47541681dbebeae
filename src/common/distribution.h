/*
 * distribution.h
 *	  How waits are spread over time, and acquisitions over workers.
 */
#ifndef COMMON_DISTRIBUTION_H
#define COMMON_DISTRIBUTION_H

#include "common/wait_histogram.h"

/* NaN where there is nothing to go by. */
extern double wait_quantile_ns(const WaitHistogram *waits, double quantile);
extern double smooth_wait_quantile_ns(const WaitHistogram *waits, double quantile);
extern double jain_fairness(const int64 *counts, int workers);

extern int64 weighty_wait_ns(const WaitHistogram *waits, double total_ns);

#endif /* COMMON_DISTRIBUTION_H */
