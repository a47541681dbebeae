/*
 * row.h
 *	  One row of an experiment: some sides at one number of workers or clients.
 */
#ifndef COMMON_ROW_H
#define COMMON_ROW_H

#include "common/schedule.h"
#include "common/verdict.h"

/* What a side did in one round. */
typedef struct RoundWork
{
	int64 operations;
	int64 elapsed_ns;
	int64 cpu_ns;
} RoundWork;

/* A percentile needs many waits, so a row's rounds are pooled into at most so many histograms. */
#define WAIT_POOLS 12

typedef struct Row
{
	/* The caller sets these. */
	int workers;
	int side_count;
	bool paired; /* the question is how the other sides compare with the first */
	int instances; /* sets of servers or of code layouts that take the rounds in turn; else 0 or 1 */
	int64 start_up_ns; /* a guess at a round's fixed cost; 0 for that of workers */
	int64 least_round_ns; /* of a side, if more than SHORTEST_SLICE_NS */
	int64 least_trial_ns; /* if more than USUAL_SLICE_NS */
	void *subject; /* for the caller's own use */

	/* The scheduler's own. */
	Needs needs;
	Schedule schedule; /* its "rounds" is the least that the row should get */
	double round_cost_ns; /* by the clock on the wall */
	double rounds_due; /* by the end of the experiment, as things stand */
	double rounds_for_precision;
	Moments *noise; /* of each side's logarithms, or of their difference */
	double variance; /* the largest round_variance() */
	uint64 random;
	int64 stall_offset;

	/* The results so far.  Arrays are by side. */
	Measurement *sums;
	int rounds;
	RoundWork *work; /* by round, then by side */
	WaitHistogram *pooled_waits; /* of a paired row: by pool, then by side */
	int64 first_began_at;
	int64 last_ended_at;
} Row;

/* Two of a row's sides, by number. */
typedef struct Pair
{
	int baseline;
	int candidate;
} Pair;

/* What is judged besides the rate.  For each of these, less is better. */
typedef enum CostKind
{
	COST_CPU, /* for each operation */
	COST_MEDIAN, /* of the latencies; a lock has none */
	COST_TAIL, /* the 99th percentile of the latencies, or the 99.9th of a lock's waits */
	COST_COUNT
} CostKind;

/* A comparison's verdict, and what it was drawn from. */
typedef struct Judgement
{
	Verdict verdict;
	int sample_count;
	double *samples[2];
	double seconds_needed; /* measuring time that would decide it, or NaN */
	Warnings warnings;
} Judgement;

extern void add_round(Row *row, const Measurement *by_side);
extern int row_sample_count(const Row *row);
extern double *row_samples(const Row *row, int side);
extern double *row_round_rates(const Row *row, int side);
extern double round_variance(const Row *row, int side);
extern Warnings row_side_warnings(const Row *row, int side);
extern Judgement judge_row(const Row *row, Pair pair, double margin_pct, double confidence);
extern Verdict judge_cost(const Row *row, Pair pair, CostKind cost, double confidence);

#endif /* COMMON_ROW_H */
