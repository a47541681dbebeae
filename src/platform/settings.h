/*
 * settings.h
 *	  The module's configuration parameters.
 */
#ifndef PLATFORM_SETTINGS_H
#define PLATFORM_SETTINGS_H

#define MODULE_NAME "test_spinlock_contention"

extern int starvation_limit_ms;
extern bool disposable_cluster;
extern int disk_reserve_mb;

extern void define_settings(void);

#endif /* PLATFORM_SETTINGS_H */
