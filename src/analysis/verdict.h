/*
 * verdict.h
 *	  From rates per round to intervals and verdicts.
 */
#ifndef ANALYSIS_VERDICT_H
#define ANALYSIS_VERDICT_H

typedef enum VerdictKind
{
	VERDICT_UNDECIDED,
	VERDICT_SAME,
	VERDICT_FASTER,
	VERDICT_SLOWER
} VerdictKind;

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
extern const char *verdict_name(VerdictKind kind);

#endif /* ANALYSIS_VERDICT_H */
