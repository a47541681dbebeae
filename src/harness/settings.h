/*
 * settings.h
 *	  The module's configuration parameters.
 */
#ifndef HARNESS_SETTINGS_H
#define HARNESS_SETTINGS_H

#define MODULE_NAME "test_spinlock_contention"

extern int starvation_limit_ms;

extern void define_settings(void);

#endif /* HARNESS_SETTINGS_H */
