/*
 * futex.h
 *	  Sleeping on a word in memory that processes share (Linux only).
 */
#ifndef PLATFORM_FUTEX_H
#define PLATFORM_FUTEX_H

#ifdef __linux__

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define HAVE_FUTEX true

/* Returns at once, and false, unless *word == expected.  May wake early. */
static inline bool
futex_sleep(volatile uint32 *word, uint32 expected, long timeout_us)
{
	struct timespec timeout = {timeout_us / 1000000, timeout_us % 1000000 * 1000};

	return syscall(SYS_futex, word, FUTEX_WAIT, expected, &timeout, NULL, 0) == 0 ||
		errno != EAGAIN;
}

static inline void
futex_wake_one(volatile uint32 *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* CPUs 32 apart share a bit. */
#define THIS_CPU_BIT (UINT32_C(1) << (sched_getcpu() & 31))

/* Sleeps, whatever the word holds, until woken or until clock_ns() is "until". */
static inline void
futex_sleep_on_cpu(volatile uint32 *word, int64 until)
{
	struct timespec deadline = {until / 1000000000, until % 1000000000};

	for (int attempt = 0; attempt < 32; attempt++)
		if (syscall(SYS_futex, word, FUTEX_WAIT_BITSET, *word, &deadline, NULL, THIS_CPU_BIT) ==
				0 ||
			errno != EAGAIN)
			return;
}

/* Wakes the longest sleeper of those that fell asleep on this CPU, if any. */
static inline bool
futex_wake_one_on_cpu(volatile uint32 *word)
{
	return syscall(SYS_futex, word, FUTEX_WAKE_BITSET, 1, NULL, NULL, THIS_CPU_BIT) > 0;
}

#else

/* Locks that need these are listed as unavailable, and never run. */
#define HAVE_FUTEX false
#define futex_sleep(word, expected, timeout_us) false
#define futex_wake_one(word) ((void) 0)
#define futex_sleep_on_cpu(word, until) ((void) 0)
#define futex_wake_one_on_cpu(word) false

#endif

#endif /* PLATFORM_FUTEX_H */
