/*
 * settings.c
 *	  The module's configuration parameters.
 */
#include "postgres.h"

#include "compat.h"
#include "platform/settings.h"
#include "platform/sysfile.h"

#define DEFAULT_STARVATION_LIMIT_MS 10000

/* s_lock() PANICs after about two minutes; the rescue needs time too. */
#define MOST_STARVATION_LIMIT_MS 30000

int starvation_limit_ms = DEFAULT_STARVATION_LIMIT_MS;
bool disposable_cluster = false;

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
		"They write WAL, use up transaction IDs, evict others' pages or flood invalidations.",
		&disposable_cluster, false, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomStringVariable(MODULE_NAME ".system_root",
							   "Sets the directory under which /proc and /sys are read.",
							   "For testing against made-up machines.", &system_root, "", PGC_SUSET,
							   GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);
	reserve_setting_prefix(MODULE_NAME);
}
