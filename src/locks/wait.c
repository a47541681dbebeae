/*
 * wait.c
 *	  The ways in which a waiter gives up the CPU.
 */
#include "postgres.h"

#include <sched.h>

#include "compat.h"
#include "locks/wait.h"
#include "common/random.h"

#define SHORTEST_SLEEP_US 1000
#define LONGEST_SLEEP_US 1000000

uint32 lock_sleep_event;
LockWaiter *running_waiter;

void
sleep_us(long microseconds)
{
	pgstat_report_wait_start(lock_sleep_event);
	pg_usleep(microseconds);
	pgstat_report_wait_end();
}

/* Each sleep is one to two times the last; past a second they start over. */
void
sleep_like_server(SpinWait *wait)
{
	if (wait->sleep_us == 0 || wait->sleep_us > LONGEST_SLEEP_US)
		wait->sleep_us = SHORTEST_SLEEP_US;
	sleep_us(wait->sleep_us);
	wait->sleep_us += (int) random_below(&wait->waiter->random, wait->sleep_us + 1);
	wait->sleeps++;
}

/* For fair locks, where one sleeper would put all behind it to sleep too. */
void
yield_cpu(SpinWait *wait)
{
	sched_yield();
	wait->sleeps++;
}
