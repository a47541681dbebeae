/*
 * workload_type.c
 *	  Between struct Workload and the SQL type spinlock_workload.  Every value
 *	  that comes in is held against its field's range here.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/typcache.h"

#include "sql/arguments.h"
#include "sql/workload_type.h"

typedef struct Field
{
	const char *name;
	Oid type;
	size_t offset;
	double least;
	double most;
} Field;

static const Field fields[] = {
#define WORKLOAD_FIELD(name, type, least, most, meaning) \
	{#name, type##OID, offsetof(Workload, name), least, most},
#include "harness/workload_fields.h"
#undef WORKLOAD_FIELD
};

/* These are NULL in SQL, and 0 in the struct, until a run settles them. */
static bool
may_stay_open(const Field *field)
{
	return field->offset == offsetof(Workload, loops_per_us) ||
		field->offset == offsetof(Workload, spins_per_delay);
}

static void
read_field(Workload *workload, const Field *field, Datum value)
{
	void *place = (char *) workload + field->offset;

	switch (field->type)
	{
		case TEXTOID:
			*(char **) place = TextDatumGetCString(value);
			check_range(psprintf("the length of %s", field->name),
						(double) strlen(*(char **) place), field->least, field->most);
			break;
		case INT4OID:
			check_range(field->name, *(int32 *) place = DatumGetInt32(value), field->least,
						field->most);
			break;
		case INT8OID:
			check_range(field->name, (double) (*(int64 *) place = DatumGetInt64(value)),
						field->least, field->most);
			break;
		case FLOAT8OID:
			check_range(field->name, *(double *) place = DatumGetFloat8(value), field->least,
						field->most);
			break;
		default:
			*(bool *) place = DatumGetBool(value);
	}
}

static double
field_number(const Workload *workload, const Field *field)
{
	const void *place = (const char *) workload + field->offset;

	switch (field->type)
	{
		case INT4OID:
			return *(const int32 *) place;
		case INT8OID:
			return (double) *(const int64 *) place;
		case FLOAT8OID:
			return *(const double *) place;
		default:
			return *(const bool *) place;
	}
}

void
set_workload_field(Workload *workload, const char *name, Datum value)
{
	for (size_t i = 0; i < lengthof(fields); i++)
		if (strcmp(fields[i].name, name) == 0)
			read_field(workload, &fields[i], value);
}

/* For spinlock_workload(), whose arguments are the fields; NULL is the default. */
Workload
workload_from_arguments(FunctionCallInfo fcinfo)
{
	Workload workload = default_workload(text_argument(fcinfo, 0, "pattern"));

	for (int i = 0; i < Min((int) lengthof(fields), PG_NARGS()); i++)
		if (!PG_ARGISNULL(i))
			read_field(&workload, &fields[i], PG_GETARG_DATUM(i));
	validate_workload(&workload);
	return workload;
}

/* A row can be made without spinlock_workload(), so it is checked again. */
Workload
workload_argument(FunctionCallInfo fcinfo, int number, const char *name)
{
	HeapTupleHeader row = DatumGetHeapTupleHeader(datum_argument(fcinfo, number, name));
	Workload workload = default_workload("tight");

	for (size_t i = 0; i < lengthof(fields); i++)
	{
		bool null;
		Datum value = GetAttributeByName(row, fields[i].name, &null);

		if (!null)
			read_field(&workload, &fields[i], value);
		else if (!may_stay_open(&fields[i]))
			ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
					errmsg("field %s of %s must not be null", fields[i].name, name),
					errhint("spinlock_workload() fills in the defaults."));
	}
	validate_workload(&workload);
	return workload;
}

Datum
workload_datum(const Workload *workload, Oid type)
{
	Rows *row = rows_of_type(lookup_rowtype_tupdesc_copy(type, -1));

	for (size_t i = 0; i < lengthof(fields); i++)
	{
		const Field *field = &fields[i];

		if (field->type == TEXTOID)
			set_text(row, field->name, *(char *const *) ((const char *) workload + field->offset));
		else if (field_number(workload, field) != 0 || !may_stay_open(field))
			set_number(row, field->name, field_number(workload, field));
	}
	return row_datum(row);
}
