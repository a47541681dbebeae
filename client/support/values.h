/*
 * values.h
 *	  Durations and lists of worker counts, as typed on the command line.
 */
#ifndef SUPPORT_VALUES_H
#define SUPPORT_VALUES_H

#define MAX_LEVELS 256

/* Levels of concurrency: numbers of workers, or of clients. */
typedef struct Levels
{
	int length;
	int values[MAX_LEVELS];
} Levels;

extern bool parse_duration(const char *text, double *seconds);
extern bool parse_levels(const char *text, int most, Levels *levels);
extern char *format_duration(double seconds);

#endif /* SUPPORT_VALUES_H */
