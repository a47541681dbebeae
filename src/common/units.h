/*
 * units.h
 *	  Units of time, and the limits that the extension and the client share.
 */
#ifndef COMMON_UNITS_H
#define COMMON_UNITS_H

#define NANOS_PER_US INT64CONST(1000)
#define NANOS_PER_MS INT64CONST(1000000)
#define NANOS_PER_SEC INT64CONST(1000000000)

#define LONGEST_DURATION_HOURS 24
#define LONGEST_DURATION_NS (NANOS_PER_SEC * 3600 * LONGEST_DURATION_HOURS)

#define MAX_WORKERS 1024
#define MAX_SIDES 64
#define MAX_ROUNDS 10000

static inline int64
clamp(int64 value, int64 least, int64 most)
{
	return Min(Max(value, least), most);
}

#endif /* COMMON_UNITS_H */
