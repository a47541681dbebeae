/*
 * settings.h
 *	  The module's configuration parameters.
 */
#ifndef SQL_SETTINGS_H
#define SQL_SETTINGS_H

#define MODULE_NAME "test_spinlock_contention"

extern int starvation_limit_ms;

extern void define_settings(void);

#endif /* SQL_SETTINGS_H */
