/*
 * wait.c
 *	  The ways in which a waiter gives up the CPU.
 */
#include "postgres.h"

#include <sched.h>

#include "compat.h"
#include "locks/wait.h"
#include "common/random.h"

uint32 lock_sleep_event;
LockWaiter *running_waiter;

void
sleep_us(long microseconds)
{
	pgstat_report_wait_start(lock_sleep_event);
	pg_usleep(microseconds);
	pgstat_report_wait_end();
}

/* By default each sleep is one to two times the last; past a second they start over. */
void
sleep_like_server(SpinWait *wait)
{
	const WaitPolicy *policy = &wait->waiter->policy;

	if (wait->sleeps < policy->yields)
	{
		yield_cpu(wait);
		return;
	}
	if (wait->sleep_us == 0 || wait->sleep_us > policy->max_sleep_us)
		wait->sleep_us = policy->min_sleep_us;
	sleep_us(wait->sleep_us);
	wait->sleep_us +=
		(int) random_below(&wait->waiter->random, wait->sleep_us * policy->growth_pct / 100 + 1);
	wait->sleeps++;
}

/* For fair locks, where one sleeper would put all behind it to sleep too. */
void
yield_cpu(SpinWait *wait)
{
	sched_yield();
	wait->sleeps++;
}
