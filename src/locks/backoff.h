/*
 * backoff.h
 *	  As ttas, with twice the delay after each failure.  Does it pay to leave
 *	  the holder's cache line alone?
 */
#include "locks/parts/ttas_attempts.h"

#define LOCK_DESCRIPTION "ttas with exponential back-off, up to 64 delays"
#define LOCK_POLICY "max_pauses=64"
