/*
 * alarm.h
 *	  One timer, for loops that must not read the clock.
 */
#ifndef PLATFORM_ALARM_H
#define PLATFORM_ALARM_H

/* "ring" runs in a signal handler, and may set the alarm again. */
extern void alarm_set(int milliseconds, void (*ring)(void));
extern void alarm_cancel(void);

#endif /* PLATFORM_ALARM_H */
