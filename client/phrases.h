/*
 * phrases.h
 *	  How figures, workloads and warnings are worded in every kind of report.
 */
#ifndef CLIENT_PHRASES_H
#define CLIENT_PHRASES_H

#include "json.h"

/* These give "-" for NaN. */
extern const char *as_count(double value);
extern const char *as_time(double nanoseconds);
extern const char *as_change(double percent);
extern const char *as_decimal(double value);

extern const char *change_interval(const Json *row);
extern const char *count_heading(const Json *section);
extern const char *section_subject(const Json *section);
extern const char *workload_phrase(const Json *section);
extern const char *fact_or_unknown(const Json *environment, const char *name);

/* "notes" is an object of code: meaning, in the order of first mention. */
extern const char *note_marks(Json *notes, const Json *result, const Json *row);
extern void put_notes(StringInfo out, const Json *notes);

#endif /* CLIENT_PHRASES_H */
