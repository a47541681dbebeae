/*
 * watchdog.h
 *	  Keeps any worker from waiting until s_lock() calls the lock stuck.
 */
#ifndef LAUNCH_WATCHDOG_H
#define LAUNCH_WATCHDOG_H

#include "segment/segment.h"

typedef struct Watchdog Watchdog;

extern Watchdog *watchdog_create(Segment *segment);
extern bool watchdog_look(Watchdog *watchdog, int64 now);
extern void report_stopped_worker(int worker, int64 silence_ns);
extern int64 watchdog_period_ns(const Watchdog *watchdog);

#endif /* LAUNCH_WATCHDOG_H */
