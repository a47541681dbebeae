/*
 * policy_fields.h
 *	  The numbers of a wait loop that a lock's name may set, as in
 *	  "ttas:min_sleep_us=100".  The defaults are the server's.
 *
 * POLICY_FIELD(name, default, least, most, the trait that a kind needs for it)
 */

/* The first sleep.  One that would pass the longest is the first again. */
POLICY_FIELD(min_sleep_us, 1000, 1, 1000000, LOCK_SLEEPS_BY_POLICY)
POLICY_FIELD(max_sleep_us, 1000000, 1, 1000000, LOCK_SLEEPS_BY_POLICY)

/* Each sleep is longer than the last by a random part of this. */
POLICY_FIELD(growth_pct, 100, 0, 1000, LOCK_SLEEPS_BY_POLICY)

/* So often, a waiter yields the CPU before it first sleeps. */
POLICY_FIELD(yields, 0, 0, 1000000, LOCK_SLEEPS_BY_POLICY)

/* The spin delays between two tests double up to this many. */
POLICY_FIELD(max_pauses, 1, 1, 4096, LOCK_SLEEPS_BY_POLICY)

/* spins_per_delay adapts between these. */
POLICY_FIELD(min_spins, 10, 1, 1000000, LOCK_TAKES_DELAY)
POLICY_FIELD(max_spins, 1000, 1, 1000000, LOCK_TAKES_DELAY)
