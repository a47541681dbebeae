/*
 * contender.c
 *	  Sets a process up for the timed loop, and stalls it on request.
 */
#include "postgres.h"

#include <math.h>
#include <sched.h>

#include "compat.h"
#include "locks/contender.h"
#include "platform/pages.h"
#include "common/random.h"

static uint32 stall_event;

static uint32
loops_for(const Workload *workload, double nanoseconds)
{
	return (uint32) rint(nanoseconds * workload->loops_per_us / 1000);
}

LoopSettings
loop_settings(const Workload *workload)
{
	return (LoopSettings){
		.plain = workload->think_jitter_pct == 0 && workload->cache_lines == 0 &&
			workload->locks == 1 && workload->shared_pct == 0 && workload->stall == STALL_NONE,
		.hold_loops = loops_for(workload, (double) workload->hold_ns),
		.think_loops = loops_for(workload, (double) workload->think_ns),
		.spins_per_delay = workload->spins_per_delay,
		.sample_waits = workload->sample_waits,
		.colocate = workload->colocate,
		.jitter_loops =
			loops_for(workload, (double) workload->think_ns * workload->think_jitter_pct / 100),
		.cache_lines = workload->cache_lines,
		.locks = workload->locks,
		.read_threshold = (uint64) ldexp(workload->shared_pct / 100, 32),
		.stall = workload->stall,
		.stall_every = workload->stall_every,
		.stall_us = workload->stall_us,
	};
}

static int
usual_first_spins(const WaitPolicy *policy)
{
	return Min(Max(FIRST_SPINS_PER_DELAY, policy->min_spins), policy->max_spins);
}

/* Does all that may fail or allocate, which the timed loop must not. */
void
contender_prepare(Contender *me, const LoopSettings *settings, const SpinDelay *delay,
				  const WaitPolicy *policy, uint64 seed)
{
	if (lock_sleep_event == 0)
	{
		stall_event = named_wait_event("SpinlockContentionStall");
		lock_sleep_event = named_wait_event("SpinlockContentionSleep");
	}

	me->settings = *settings;
	me->waiter.spin = delay->spin;
	me->waiter.policy = *policy;
	me->waiter.random = random_next(&seed);
	me->waiter.spins_fixed = settings->spins_per_delay != 0;
	me->waiter.spins_per_delay =
		me->waiter.spins_fixed ? settings->spins_per_delay : usual_first_spins(policy);

	if (settings->stall != STALL_NONE)
	{
		prepare_next_stall(me);

		/* A random phase keeps the rate right in short runs too. */
		me->until_stall = 1 + random_below(&me->waiter.random, settings->stall_every);
	}
}

/* Called with the lock held. */
void
stall_holder(Contender *me)
{
	switch (me->settings.stall)
	{
		case STALL_NONE:
			break;
		case STALL_YIELD:
			sched_yield();
			break;
		case STALL_SLEEP:
			pgstat_report_wait_start(stall_event);
			pg_usleep(me->settings.stall_us);
			pgstat_report_wait_end();
			break;
		case STALL_FAULT:
			*(volatile char *) me->untouched_page = 1;
			break;
	}
}

void
close_wait(Contender *me)
{
	if (me->after_wait != NULL)
		me->after_wait(me, (int) me->wait_sleeps, me->wait_began_at);
	me->wait_sleeps = me->wait_began_at = 0;
}

/* Called once the lock is released, as it may fail. */
void
prepare_next_stall(Contender *me)
{
	static char *page = NULL;

	me->until_stall = me->settings.stall_every;
	if (me->settings.stall != STALL_FAULT)
		return;
	page = map_untouched_page(page);
	if (page == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
				errmsg("could not map a page to fault on: %m"));
	me->untouched_page = page;
}

void
require_all_updates(const char *lock, int64 made, int64 counted)
{
	if (counted != made)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("lock \"%s\" lost updates", lock),
				errdetail("The workers made %lld, but the protected counter shows %lld.",
						  (long long) made, (long long) counted));
}
