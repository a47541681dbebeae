/*
 * settings.c
 *	  The module's configuration parameters.
 */
#include "postgres.h"

#include "compat.h"
#include "sql/settings.h"
#include "platform/sysfile.h"

#define DEFAULT_STARVATION_LIMIT_MS 10000

/* s_lock() PANICs after about two minutes; the rescue needs time too. */
#define MOST_STARVATION_LIMIT_MS 30000

int starvation_limit_ms = DEFAULT_STARVATION_LIMIT_MS;

void
define_settings(void)
{
	DefineCustomIntVariable(
		MODULE_NAME ".starvation_limit",
		"Sets how long a process waits for the lock before the others stand back.", NULL,
		&starvation_limit_ms, DEFAULT_STARVATION_LIMIT_MS, 10, MOST_STARVATION_LIMIT_MS,
		PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomStringVariable(MODULE_NAME ".system_root",
							   "Sets the directory under which /proc and /sys are read.",
							   "For testing against made-up machines.", &system_root, "", PGC_SUSET,
							   GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);
	reserve_setting_prefix(MODULE_NAME);
}
