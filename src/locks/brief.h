/*
 * brief.h
 *	  As ttas, with sleeps that stay brief.  It differs from s_lock only in
 *	  numbers of the wait loop, so it could replace the body of s_lock() alone.
 *	  docs/experiments/wait-loop.md says what they gain and cost.
 */
#include "locks/parts/ttas_attempts.h"

#define LOCK_DESCRIPTION "ttas whose sleeps stay brief, against s_lock's long waits"
#define LOCK_POLICY "max_sleep_us=4000:max_spins=600"
