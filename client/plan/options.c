/*
 * options.c
 *	  What a result takes over from the options.
 */
#include "postgres_fe.h"

#include <math.h>
#include <time.h>

#include "plan/options.h"

Result
new_result(const Options *options)
{
	time_t now = time(NULL);
	char started[32];
	Result result = options->plan.tool != NULL ? options->plan.result : empty_result();

	strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
	result.format = FORMAT_NAME;
	result.format_version = FORMAT_VERSION;
	result.spinbench_version = SPINBENCH_VERSION;
	result.label = options->label;
	result.started = result.started != NULL ? result.started : pg_strdup(started);
	result.command = options->plan.tool != NULL ? result.command : options->repeat;
	result.margin_pct = options->margin_pct;
	result.confidence = options->confidence;
	result.idle_connections = options->idle > 0 ? (double) options->idle : NAN;
	return result;
}
