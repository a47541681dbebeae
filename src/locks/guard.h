/*
 * guard.h
 *	  How a process keeps watch over its own wait for a lock.
 */
#ifndef LOCKS_GUARD_H
#define LOCKS_GUARD_H

/* The wait in which the guard found the process. */
typedef struct GuardedWait
{
	int64 length_ns; /* since the guard first saw it, less any time for which we were stopped */
	int signals; /* that the guard has seen in it; each may have ended a sleep */
	int64 sleeps; /* since the first of those */
} GuardedWait;

/*
 * Runs in signal handlers.  "wait" is NULL if the process is not waiting for the
 * lock.  Returns the milliseconds after which the timer should look again.
 */
typedef int (*GuardAction)(const GuardedWait *wait);

/* "wait_number" is the Contender's, which is odd during a wait. */
extern void guard_start(const volatile uint32 *wait_number, GuardAction action);
extern void guard_stop(void);

/* For the handlers of other signals, as these end a sleep too. */
extern void guard_note_signal(void);

#endif /* LOCKS_GUARD_H */
