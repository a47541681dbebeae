/*
 * watchdog.h
 *	  Keeps any worker from waiting until s_lock() calls the lock stuck.
 */
#ifndef HARNESS_WATCHDOG_H
#define HARNESS_WATCHDOG_H

#include "harness/segment.h"

typedef struct Watchdog Watchdog;

extern Watchdog *watchdog_create(Segment *segment);
extern bool watchdog_look(Watchdog *watchdog, int64 now);
extern void report_stuck(int worker, bool waiting, int64 silence_ns);
extern int64 watchdog_period_ns(const Watchdog *watchdog);

#endif /* HARNESS_WATCHDOG_H */
