/*
 * arguments.c
 *	  Reading and checking the arguments of SQL functions.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "executor/spi.h"
#include "nodes/parsenodes.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/catcache.h"
#include "utils/syscache.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "common/random.h"
#include "compat.h"
#include "platform/clock.h"
#include "sql/arguments.h"
#include "sql/workload_type.h"

#define MOST_SAMPLES 100000
#define MOST_COMPARISONS 10000

Datum
datum_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	if (PG_ARGISNULL(number))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("%s must not be null", name));
	return PG_GETARG_DATUM(number);
}

char *
text_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	return TextDatumGetCString(datum_argument(fcinfo, number, name));
}

int
int_argument(FunctionCallInfo fcinfo, int number, const char *name, int least, int most)
{
	int value = DatumGetInt32(datum_argument(fcinfo, number, name));

	check_range(name, value, least, most);
	return value;
}

double
number_argument(FunctionCallInfo fcinfo, int number, const char *name, double least, double most)
{
	double value = DatumGetFloat8(datum_argument(fcinfo, number, name));

	check_range(name, value, least, most);
	return value;
}

NamedLock
lock_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	return find_lock(text_argument(fcinfo, number, name));
}

Side
side_argument(FunctionCallInfo fcinfo, int number, const char *name, int workload_number,
			  const char *workload_name)
{
	const char *text = text_argument(fcinfo, number, name);
	Workload workload = workload_argument(fcinfo, workload_number, workload_name);

	return choose_side(text, &workload);
}

int64
duration_argument(FunctionCallInfo fcinfo, int number, const char *name, int64 least_ns)
{
	Interval *interval = DatumGetIntervalP(datum_argument(fcinfo, number, name));

	/* In floating point, where even an infinite interval cannot overflow. */
	double days = (double) interval->month * DAYS_PER_MONTH + interval->day;
	double nanoseconds =
		days * SECS_PER_DAY * NANOS_PER_SEC + (double) interval->time * NANOS_PER_US;

	if (nanoseconds < (double) least_ns || nanoseconds > (double) LONGEST_DURATION_NS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be between %lld ms and %d hours", name,
					   (long long) (least_ns / NANOS_PER_MS), LONGEST_DURATION_HOURS));
	return (int64) nanoseconds;
}

/* Small, so that it is easy to type and survives any JSON reader. */
uint64
draw_seed(void)
{
	uint64 random = (uint64) clock_ns() ^ (uint64) MyProcPid << 40;

	return random_below(&random, 1000000000);
}

uint64
seed_argument(FunctionCallInfo fcinfo, int number)
{
	return PG_ARGISNULL(number) ? draw_seed() : (uint64) PG_GETARG_INT64(number);
}

/* Returns the number of elements, which is at least 1. */
int
array_argument(FunctionCallInfo fcinfo, int number, const char *name, int most, Datum **elements)
{
	ArrayType *array = DatumGetArrayTypeP(datum_argument(fcinfo, number, name));
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	int16 length;
	bool by_value;
	char alignment;

	if (ARR_NDIM(array) > 1)
		ereport(ERROR, errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
				errmsg("%s must be a one-dimensional array", name));
	check_range(psprintf("the length of %s", name), count, 1, most);
	if (array_contains_nulls(array))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("%s must not contain nulls", name));

	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &alignment);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, alignment, elements, NULL,
					  &count);
	return count;
}

int
samples_argument(FunctionCallInfo fcinfo, int number, const char *name, double **samples)
{
	Datum *elements;
	int count = array_argument(fcinfo, number, name, MOST_SAMPLES, &elements);

	*samples = palloc(count * sizeof(double));
	for (int i = 0; i < count; i++)
	{
		double sample = DatumGetFloat8(elements[i]);

		if (!isfinite(sample) || sample <= 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("%s must hold positive, finite numbers, but sample %d is %g", name,
						   i + 1, sample));
		(*samples)[i] = sample;
	}
	return count;
}

/* NULL asks for the default counts, and finding those starts workers. */
void
worker_counts_argument(FunctionCallInfo fcinfo, int number, WorkerCounts *counts)
{
	Datum *elements;

	if (PG_ARGISNULL(number))
	{
		choose_worker_counts(counts);
		return;
	}
	counts->warnings = 0;
	counts->count = array_argument(fcinfo, number, "workers", MAX_WORKER_COUNTS, &elements);
	for (int i = 0; i < counts->count; i++)
	{
		counts->workers[i] = DatumGetInt32(elements[i]);
		check_range("workers", counts->workers[i], 1, MAX_WORKERS);
	}
}

/* The confidence follows the margin. */
Judging
judging_arguments(FunctionCallInfo fcinfo, int margin_number)
{
	double margin_pct = number_argument(fcinfo, margin_number, "margin_pct", 0, 100);

	return (Judging){margin_pct,
					 number_argument(fcinfo, margin_number + 1, "confidence", 0.5, 0.999999999)};
}

/* How many rows share the confidence; NULL stands for "least". */
int
comparisons_argument(FunctionCallInfo fcinfo, int number, int least)
{
	return PG_ARGISNULL(number)
		? least
		: int_argument(fcinfo, number, "comparisons", least, MOST_COMPARISONS);
}

/*
 * Lets through whoever may call spinlock_run().  A privilege of its own would
 * lock out all who were granted spinbench's functions under release 1.0, and a
 * GRANT in the upgrade script would be lost in the next dump.
 */
void
require_right_to_run(FunctionCallInfo fcinfo)
{
	Oid schema = get_func_namespace(fcinfo->flinfo->fn_oid);
	CatCList *functions = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum("spinlock_run"));
	bool allowed = false;

	for (int i = 0; i < functions->n_members; i++)
	{
		Form_pg_proc function = (Form_pg_proc) GETSTRUCT(&functions->members[i]->tuple);

		/* Only a superuser can make a function in C, so this is no look-alike. */
		if (function->pronamespace == schema && function->prolang == ClanguageId)
			allowed |= may_execute(function->oid, GetUserId()) == ACLCHECK_OK;
	}
	ReleaseSysCacheList(functions);
	if (!allowed)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, "spinlock_run");
}

/* For a procedure that commits.  Within another procedure, that would end the outer one's use of SPI. */
void
require_call_on_its_own(FunctionCallInfo fcinfo)
{
	if (fcinfo->context == NULL || !IsA(fcinfo->context, CallContext) ||
		((CallContext *) fcinfo->context)->atomic || SPI_inside_nonatomic_context())
		ereport(ERROR, errcode(ERRCODE_ACTIVE_SQL_TRANSACTION),
				errmsg("spinlock_repeat cannot run inside a transaction block or another routine"));
}
