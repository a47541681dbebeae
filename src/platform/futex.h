/*
 * futex.h
 *	  Sleeping on a word in memory that processes share (Linux only).
 */
#ifndef PLATFORM_FUTEX_H
#define PLATFORM_FUTEX_H

#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "platform/cpulist.h"

/* A wake-up can pick one of 32 bits, so each 32 CPUs need a word of their own. */
#define CPU_FUTEX_WORDS (MAX_CPUS / 32)
#define CPU_FUTEX_WORD(cpu) ((cpu) / 32)
#define CPU_FUTEX_BIT(cpu) (UINT32_C(1) << (cpu) % 32)

#if defined(__linux__) && defined(SYS_futex)

#include <linux/futex.h>
#include <sched.h>
#include <unistd.h>

#define HAVE_FUTEX true

/* The call takes this even where a 32-bit C library has widened its timespec. */
typedef struct FutexTime
{
	__kernel_long_t seconds;
	__kernel_long_t nanoseconds;
} FutexTime;

/* Returns at once, and false, unless *word == expected.  May wake early. */
static inline bool
futex_sleep(volatile uint32 *word, uint32 expected, long timeout_us)
{
	FutexTime timeout = {timeout_us / 1000000, timeout_us % 1000000 * 1000};

	return syscall(SYS_futex, word, FUTEX_WAIT, expected, &timeout, NULL, 0) == 0 ||
		errno != EAGAIN;
}

static inline void
futex_wake_one(volatile uint32 *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static inline long
futex_on_this_cpu(uint32 words[CPU_FUTEX_WORDS], int operation, int value, const FutexTime *time)
{
	uint32 cpu = (uint32) sched_getcpu() % MAX_CPUS;

	return syscall(SYS_futex, &words[CPU_FUTEX_WORD(cpu)], operation, value, time, NULL,
				   CPU_FUTEX_BIT(cpu));
}

/* Sleeps until woken or until clock_ns() is "until".  The words stay 0. */
static inline void
futex_sleep_on_cpu(uint32 words[CPU_FUTEX_WORDS], int64 until)
{
	(void) futex_on_this_cpu(words, FUTEX_WAIT_BITSET, 0,
							 &(FutexTime){until / 1000000000, until % 1000000000});
}

/* Wakes the longest sleeper of those that fell asleep on this CPU, if any. */
static inline bool
futex_wake_one_on_cpu(uint32 words[CPU_FUTEX_WORDS])
{
	return futex_on_this_cpu(words, FUTEX_WAKE_BITSET, 1, NULL) > 0;
}

#else

/* Locks that need these are listed as unavailable, and never run. */
#define HAVE_FUTEX false
#define futex_sleep(word, expected, timeout_us) false
#define futex_wake_one(word) ((void) 0)
#define futex_sleep_on_cpu(words, until) ((void) 0)
#define futex_wake_one_on_cpu(words) false

#endif

#endif /* PLATFORM_FUTEX_H */
