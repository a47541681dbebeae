/*
 * signals.h
 *	  Keeping signals and closed descriptors from costing the user a result.
 */
#ifndef SUPPORT_SIGNALS_H
#define SUPPORT_SIGNALS_H

#include <signal.h>

/* Set by Ctrl-C and its like, once catch_interrupts() has been called. */
extern volatile sig_atomic_t interrupted;

extern void guard_output(void);
extern void catch_interrupts(void);
extern void restore_signals(void);

#endif /* SUPPORT_SIGNALS_H */
