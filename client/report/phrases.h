/*
 * phrases.h
 *	  How figures, workloads and warnings are worded in every kind of report.
 */
#ifndef REPORT_PHRASES_H
#define REPORT_PHRASES_H

#include "result/result.h"

/* The workload's fields whose values differ between a section's rows. */
typedef LIST_OF(const WorkloadField *) Axes;

/* These give "-" for NaN. */
extern const char *as_count(double value);
extern const char *as_rough_count(double value);
extern const char *as_change(double percent);
extern const char *as_figure(const ResultRow *row, int side, const Figure *figure);
extern const char *as_exact(double count);
extern const char *as_time(double nanoseconds);
extern const char *as_percent(double percent);

extern const char *as_interval(double low_pct, double high_pct);
#define change_interval(change) as_interval((change)->low_pct, (change)->high_pct)

extern const char *main_wait(const Shares *events);
extern const char *section_label(const Result *result, const Section *section);
extern const char *candidate_name(const Results *results, const Result *result,
								  const Section *section);
extern const char *count_heading(const Section *section);
extern const char *count_phrase(const Section *section, const ResultRow *row);
extern const char *section_subject(const Section *section);
extern const char *fact_or_unknown(const Facts *facts, const char *name);
extern const char *result_letter(const Results *results, const Result *result);

extern Axes section_axes(const Section *section);
extern const char *axis_value(const ResultRow *row, const WorkloadField *axis);
extern const char *row_place(const Section *section, const Axes *axes, const ResultRow *row);
extern const char *workload_phrase(const Section *section, const Axes *axes);
extern const char *unusual_fields(const ResultRow *row, const Axes *axes);

/* "notes" holds each warning and its meaning, in the order of first mention. */
extern const char *note_marks(Facts *notes, const Result *result, const ResultRow *row);
extern void put_notes(StringInfo out, const Facts *notes);

#endif /* REPORT_PHRASES_H */
