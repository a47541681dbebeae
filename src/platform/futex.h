/*
 * futex.h
 *	  Sleeping on a word in memory that processes share (Linux only).
 */
#ifndef PLATFORM_FUTEX_H
#define PLATFORM_FUTEX_H

#ifdef __linux__

#include <linux/futex.h>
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

#else

/* Locks that need these are listed as unavailable, and never run. */
#define HAVE_FUTEX false
#define futex_sleep(word, expected, timeout_us) false
#define futex_wake_one(word) ((void) 0)

#endif

#endif /* PLATFORM_FUTEX_H */
