/*
 * warnings.h
 *	  What a reader must know before trusting a figure.
 */
#ifndef ANALYSIS_WARNINGS_H
#define ANALYSIS_WARNINGS_H

typedef enum WarningCode
{
#define WARNING_CODE(code, meaning) WARN_##code,
#include "analysis/warning_list.h"
#undef WARNING_CODE
	WARNING_COUNT
} WarningCode;

typedef uint32 Warnings;

#define WARNING_BIT(code) ((Warnings) 1 << (code))

typedef struct WarningText
{
	const char *code;
	const char *meaning;
} WarningText;

/* One side's measurement, and what surrounded it. */
typedef struct Circumstances
{
	int workers;
	int lock_traits;
	double shared_pct;
	bool sample_waits;
	bool unused_field;
	double work_stretch; /* real hold and think time over the nominal */
	int64 elapsed_ns;
	int64 acquisitions;
	int64 contended;
	int64 sleeps;
	int64 slices;
	double fairness;
	bool oversubscribed;
	bool starved;
	bool slices_too_short;
	int64 throttled_periods;
	int64 stolen_ns;
	int64 wall_ns; /* over which the last two were counted */
	bool coarse_clock;
	bool assert_build;
	bool header_mismatch;
} Circumstances;

extern const WarningText warning_texts[WARNING_COUNT];

extern Warnings find_warnings(const Circumstances *run);
extern Warnings warnings_of_pair(Warnings baseline, Warnings candidate);

#endif /* ANALYSIS_WARNINGS_H */
