/*
 * verdict.h
 *	  From rates per round to intervals and verdicts.
 */
#ifndef COMMON_VERDICT_H
#define COMMON_VERDICT_H

typedef enum VerdictKind
{
	VERDICT_UNDECIDED,
	VERDICT_SAME,
	VERDICT_FASTER,
	VERDICT_SLOWER
} VerdictKind;

/* By VerdictKind; ends with NULL. */
extern const char *const verdict_names[];

/* A running mean and sum of squared deviations. */
typedef struct Moments
{
	int count;
	double mean;
	double squares;
} Moments;

/* What one sample cannot tell is NaN. */
typedef struct Verdict
{
	VerdictKind kind;
	double change_pct;
	double low_pct;
	double high_pct;
	double data_needed; /* if undecided: about how many times the data */
} Verdict;

typedef struct Summary
{
	double mean; /* geometric, like the change in a verdict */
	double low;
	double high;
	double best;
	double stddev;
} Summary;

/* All samples are positive and finite, and there is at least one. */
extern Verdict judge(const double *baseline, const double *candidate, int pairs, double margin_pct,
					 double confidence);
extern Summary summarize(const double *rates, int count, double confidence);
extern double confidence_per_row(double confidence, int rows);

extern void add_sample(Moments *moments, double value);
extern double standard_deviation(const Moments *moments);
extern double half_width(const Moments *logs, double confidence);

#endif /* COMMON_VERDICT_H */
