/*
 * settings.c
 *	  The module's configuration parameters.
 */
#include "postgres.h"

#include "compat.h"
#include "platform/settings.h"
#include "platform/sysfile.h"

#define DEFAULT_STARVATION_LIMIT_MS 10000
#define DEFAULT_DISK_RESERVE_MB 256

/* s_lock() PANICs after about two minutes; the rescue needs time too. */
#define MOST_STARVATION_LIMIT_MS 30000

int starvation_limit_ms = DEFAULT_STARVATION_LIMIT_MS;
bool disposable_cluster = false;
int disk_reserve_mb = DEFAULT_DISK_RESERVE_MB;

void
define_settings(void)
{
	DefineCustomIntVariable(
		MODULE_NAME ".starvation_limit",
		"Sets how long a process waits for the lock before the others stand back.", NULL,
		&starvation_limit_ms, DEFAULT_STARVATION_LIMIT_MS, 10, MOST_STARVATION_LIMIT_MS,
		PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		MODULE_NAME ".disposable_cluster", "Allows the paths that harm a cluster which is in use.",
		"They write WAL, use up transaction IDs, slow other sessions or run the caller's own SQL.",
		&disposable_cluster, false, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		MODULE_NAME ".disk_reserve",
		"Sets how much room a path that writes must leave on the cluster's disks.", NULL,
		&disk_reserve_mb, DEFAULT_DISK_RESERVE_MB, 0, PG_INT32_MAX, PGC_SUSET, GUC_UNIT_MB, NULL,
		NULL, NULL);
	DefineCustomStringVariable(MODULE_NAME ".system_root",
							   "Sets the directory under which /proc and /sys are read.",
							   "For testing against made-up machines.", &system_root, "", PGC_SUSET,
							   GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);
	reserve_setting_prefix(MODULE_NAME);
}
