/*
 * alarm.h
 *	  One timer, for loops that must not read the clock.
 */
#ifndef HARNESS_ALARM_H
#define HARNESS_ALARM_H

/* "ring" runs in a signal handler, and may set the alarm again. */
extern void alarm_set(int milliseconds, void (*ring)(void));
extern void alarm_cancel(void);

#endif /* HARNESS_ALARM_H */
