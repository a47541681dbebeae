/*
 * compiler.h
 *	  Control over where timed code and data are placed.
 */
#ifndef PLATFORM_COMPILER_H
#define PLATFORM_COMPILER_H

/* IBM Z and Fujitsu's A64FX have lines that are longer than the server assumes. */
#if defined(__s390__) || defined(__aarch64__)
#define CACHE_LINE 256
#else
#define CACHE_LINE PG_CACHE_LINE_SIZE
#endif

#define WHOLE_LINES(size) TYPEALIGN(CACHE_LINE, size)

#define ALWAYS_INLINE inline __attribute__((always_inline))

/*
 * Identical code at two addresses can differ in speed by tens of percent.
 * Starting each timed function on a page gives all locks the same fetch
 * blocks and cache sets, whatever the link order.  tools/patch goes the other
 * way, and links its copies of the lock code in many layouts.
 */
#ifdef LOCK_IS_A_COPY
#define TIMED_FUNCTION __attribute__((noinline))
#else
#define TIMED_FUNCTION __attribute__((noinline, aligned(4096)))
#endif

/* For code that all locks share, which favours none wherever it lies. */
#define SHARED_TIMED_FUNCTION __attribute__((noinline, aligned(128)))

#endif /* PLATFORM_COMPILER_H */
