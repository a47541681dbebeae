/*
 * values.h
 *	  Durations and lists of counts, as typed on the command line.
 */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#define MAX_COUNTS 256

typedef struct Counts
{
	int length;
	int values[MAX_COUNTS];
} Counts;

extern bool parse_duration(const char *text, double *seconds);
extern bool parse_counts(const char *text, int most, Counts *counts);
extern char *format_duration(double seconds);

#endif /* CLI_VALUES_H */
