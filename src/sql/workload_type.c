/*
 * workload_type.c
 *	  Between struct Workload and the SQL type spinlock_workload.  Every value
 *	  that comes in is checked here, as far as no machine is needed for that.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/typcache.h"

#include "common/names.h"
#include "compat.h"
#include "leader/fit.h"
#include "platform/cpu_order.h"
#include "sql/arguments.h"
#include "sql/workload_type.h"

static void
read_field(Workload *workload, const WorkloadField *field, Datum value)
{
	double number;

	if (field_is_text(field))
	{
		const char *word = TextDatumGetCString(value);

		check_range(psprintf("the length of %s", field->name), (double) strlen(word), field->least,
					field->most);
		if (!set_field_text(workload, field, word))
			(void) choose_name(field->name, word, field_choices(field));
		return;
	}
	if (field->type == FIELD_FLOAT8)
		number = DatumGetFloat8(value);
	else if (field->type == FIELD_INT8)
		number = (double) DatumGetInt64(value);
	else
		number = field->type == FIELD_BOOL ? DatumGetBool(value) : DatumGetInt32(value);
	check_range(field->name, number, field->least, field->most);
	set_field_number(workload, field, number);
}

/* Checks how the fields go together, each being within its own range. */
static void
validate_workload(Workload *workload)
{
	Pin pin;

	workload->pin = normal_name(workload->pin);
	if (!parse_pin(workload->pin, &pin))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid pin \"%s\"", workload->pin),
			errhint(
				"Use %s, or a list such as 0,2-5 of up to %d CPUs numbered below %d. An ending such as @node1 places the lock.",
				list_names(pin_names), MAX_CPUS, MAX_CPUS));
	if (workload->queue_size < (int64) shm_mq_minimum_size)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("queue_size must be at least %zu", shm_mq_minimum_size));
	if (workload->batch > 1 && !HAS_QUEUE_FLUSHING)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("batch needs PostgreSQL 15 or later"),
				errdetail("PostgreSQL 14 flushes every message."));
	if (workload->batch > 1 && workload->pattern != PATTERN_PIPELINED)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("batch must be 1 unless the pattern is pipelined"));
}

/* For the two functions that take test_shm_mq's arguments. */
Workload
ring_workload(Pattern pattern, Datum queue_size, Datum message)
{
	Workload workload = default_workload(pattern);

	read_field(&workload, find_workload_field("queue_size"), queue_size);
	read_field(&workload, find_workload_field("message"), message);
	validate_workload(&workload);
	return workload;
}

/* For spinlock_workload(), whose arguments are the fields; NULL is the default. */
Workload
workload_from_arguments(FunctionCallInfo fcinfo)
{
	Workload workload;

	/* The pattern comes first, and the other defaults depend on it. */
	read_field(&workload, &workload_fields[0], datum_argument(fcinfo, 0, "pattern"));
	workload = default_workload(workload.pattern);
	for (int i = 1; workload_fields[i].name != NULL && i < PG_NARGS(); i++)
		if (!PG_ARGISNULL(i))
			read_field(&workload, &workload_fields[i], PG_GETARG_DATUM(i));
	validate_workload(&workload);
	return workload;
}

/* A row can be made without spinlock_workload(), so it is checked again. */
Workload
workload_from_datum(Datum datum, const char *name)
{
	HeapTupleHeader row = DatumGetHeapTupleHeader(datum);
	Workload workload = {0};

	for (const WorkloadField *field = workload_fields; field->name; field++)
	{
		bool null;
		Datum value = GetAttributeByName(row, field->name, &null);

		if (!null)
			read_field(&workload, field, value);
		else if (!field_may_stay_open(field))
			ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("field %s of %s must not be null", field->name, name),
					errhint("spinlock_workload() fills in the defaults."));
	}
	validate_workload(&workload);
	return workload;
}

Workload
workload_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	return workload_from_datum(datum_argument(fcinfo, number, name), name);
}

Datum
workload_datum(const Workload *workload, Oid type)
{
	Rows *row = rows_of_type(lookup_rowtype_tupdesc_copy(type, -1));

	for (const WorkloadField *field = workload_fields; field->name; field++)
	{
		if (field_is_text(field))
			set_text(row, field->name, field_text(workload, field));
		else if (field_number(workload, field) != 0 || !field_may_stay_open(field))
			set_number(row, field->name, field_number(workload, field));
	}
	return row_datum(row);
}
