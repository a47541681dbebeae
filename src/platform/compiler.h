/*
 * compiler.h
 *	  Control over where timed code is placed.
 */
#ifndef PLATFORM_COMPILER_H
#define PLATFORM_COMPILER_H

#define ALWAYS_INLINE inline __attribute__((always_inline))

/*
 * Identical code at two addresses can differ in speed by tens of percent.
 * Starting each timed function on a page gives all locks the same fetch
 * blocks and cache sets, whatever the link order.
 */
#define TIMED_FUNCTION __attribute__((noinline, aligned(4096)))

/* For code that all locks share, which favours none wherever it lies. */
#define SHARED_TIMED_FUNCTION __attribute__((noinline, aligned(128)))

#endif /* PLATFORM_COMPILER_H */
