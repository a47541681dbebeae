/*
 * values.c
 *	  Durations and lists of worker counts, as typed on the command line.
 */
#include "postgres_fe.h"

#include <math.h>

#include "support/values.h"

/* A positive decimal number, then a unit; seconds if there is none. */
bool
parse_duration(const char *text, double *seconds)
{
	static const struct
	{
		const char *name;
		double seconds;
	} units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
	char *unit;
	double number;

	text += strspn(text, " ");
	number = strtod(text, &unit);
	if (unit != text + strspn(text, "0123456789.") || !(number > 0 && number < 1e9))
		return false;
	unit += strspn(unit, " ");
	for (size_t i = 0; i < lengthof(units); i++)
	{
		if (pg_strcasecmp(unit, units[i].name) == 0)
		{
			*seconds = number * units[i].seconds;
			return *seconds > 0;
		}
	}
	return false;
}

/* Whole numbers from 1 to "most", with commas between them. */
bool
parse_levels(const char *text, int most, Levels *levels)
{
	for (levels->length = 0; levels->length < MAX_LEVELS;)
	{
		char *end;
		long value = strtol(text, &end, 10);

		if (value < 1 || value > most)
			return false;
		levels->values[levels->length++] = (int) value;
		end += strspn(end, " ");
		if (*end != ',')
			return *end == '\0';
		text = end + 1;
	}
	return false;
}

/* Rounded up, as it is always a time to wait. */
char *
format_duration(double seconds)
{
	if (seconds <= 120)
		return psprintf("%.0f s", ceil(seconds));
	if (seconds <= 7200)
		return psprintf("%.0f min", ceil(seconds / 60));
	return psprintf("%.3g h", ceil(seconds / 3600));
}
