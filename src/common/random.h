/*
 * random.h
 *	  SplitMix64.  pg_prng is missing from PostgreSQL 14 and is not inline, and
 *	  a seed must give the same order on every version.
 */
#ifndef COMMON_RANDOM_H
#define COMMON_RANDOM_H

static inline uint64
random_next(uint64 *state)
{
	uint64 bits = (*state += UINT64CONST(0x9E3779B97F4A7C15));

	bits = (bits ^ (bits >> 30)) * UINT64CONST(0xBF58476D1CE4E5B9);
	bits = (bits ^ (bits >> 27)) * UINT64CONST(0x94D049BB133111EB);
	return bits ^ (bits >> 31);
}

/* Uniform in [0, bound). */
static inline uint32
random_below(uint64 *state, uint32 bound)
{
	return (uint32) (((random_next(state) >> 32) * bound) >> 32);
}

#endif /* COMMON_RANDOM_H */
