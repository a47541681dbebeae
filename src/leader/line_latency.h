/*
 * line_latency.h
 *	  The time to pass a cache line between two CPUs.
 */
#ifndef LEADER_LINE_LATENCY_H
#define LEADER_LINE_LATENCY_H

#define MOST_PAIRS_PER_DISTANCE 100

/* The nearest thing that two CPUs share.  The first three are as in Level. */
typedef enum Distance
{
	SAME_CORE,
	SAME_CACHE,
	SAME_SOCKET,
	REMOTE,
	UNKNOWN_DISTANCE,
	DISTANCE_COUNT
} Distance;

typedef struct CpuPair
{
	int first;
	int second;
} CpuPair;

extern const char *const distance_names[DISTANCE_COUNT];

/* Returns how many it found, which is at most "wanted". */
extern int sample_pairs(Distance distance, int wanted, CpuPair *pairs);
extern double line_latency_ns(CpuPair pair);

#endif /* LEADER_LINE_LATENCY_H */
