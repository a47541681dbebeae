/*
 * rows.c
 *	  Filling result rows by column name, so that the order of columns is known
 *	  only to the SQL script.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "sql/rows.h"

Rows *
rows_of_type(TupleDesc columns)
{
	Rows *rows = palloc0(sizeof(Rows));

	rows->columns = BlessTupleDesc(columns);
	rows->values = palloc0(columns->natts * sizeof(Datum));
	rows->nulls = palloc(columns->natts * sizeof(bool));
	memset(rows->nulls, true, columns->natts * sizeof(bool));
	return rows;
}

Rows *
result_row(FunctionCallInfo fcinfo)
{
	TupleDesc columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return rows_of_type(columns);
}

/* InitMaterializedSRF() would do, but PostgreSQL 14 lacks it. */
Rows *
result_set(FunctionCallInfo fcinfo)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext callers;
	Rows *rows;

	if (result == NULL || !IsA(result, ReturnSetInfo) || !(result->allowedModes & SFRM_Materialize))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("set-valued function called in context that cannot accept a set"));

	rows = result_row(fcinfo);
	callers = MemoryContextSwitchTo(result->econtext->ecxt_per_query_memory);
	rows->store = tuplestore_begin_heap((result->allowedModes & SFRM_Materialize_Random) != 0,
										false, work_mem);
	result->returnMode = SFRM_Materialize;
	result->setResult = rows->store;
	result->setDesc = CreateTupleDescCopy(rows->columns);
	MemoryContextSwitchTo(callers);
	return rows;
}

Datum
row_datum(Rows *rows)
{
	return HeapTupleGetDatum(heap_form_tuple(rows->columns, rows->values, rows->nulls));
}

void
add_row(Rows *rows)
{
	tuplestore_putvalues(rows->store, rows->columns, rows->values, rows->nulls);
	memset(rows->nulls, true, rows->columns->natts * sizeof(bool));
}

static int
find_column(const Rows *rows, const char *name)
{
	for (int i = 0; i < rows->columns->natts; i++)
		if (strcmp(NameStr(TupleDescAttr(rows->columns, i)->attname), name) == 0)
			return i;
	return -1;
}

bool
has_column(const Rows *rows, const char *name)
{
	return find_column(rows, name) >= 0;
}

static int
column_number(const Rows *rows, const char *name)
{
	int column = find_column(rows, name);

	if (column < 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("the extension's SQL definition lacks column \"%s\"", name),
				errhint("Run ALTER EXTENSION test_spinlock_contention UPDATE."));
	return column;
}

Oid
column_type(const Rows *rows, const char *name)
{
	return TupleDescAttr(rows->columns, column_number(rows, name))->atttypid;
}

void
set_datum(Rows *rows, const char *name, Datum value)
{
	int column = column_number(rows, name);

	rows->values[column] = value;
	rows->nulls[column] = false;
}

void
set_text(Rows *rows, const char *name, const char *value)
{
	if (value != NULL)
		set_datum(rows, name, CStringGetTextDatum(value));
}

/* For a column of any integer type, or boolean. */
void
set_integer(Rows *rows, const char *name, int64 value)
{
	Oid type = column_type(rows, name);

	if (type == BOOLOID)
		set_datum(rows, name, BoolGetDatum(value != 0));
	else
		set_datum(rows, name,
				  type == INT4OID ? Int32GetDatum((int32) value) : Int64GetDatum(value));
}

/* For float8, integers, and intervals in seconds.  NaN leaves it NULL. */
void
set_number(Rows *rows, const char *name, double value)
{
	Oid type = column_type(rows, name);

	if (isnan(value))
		return;
	if (type == FLOAT8OID)
		set_datum(rows, name, Float8GetDatum(value));
	else if (type == INTERVALOID && value < 1e9)
	{
		Interval *interval = palloc0(sizeof(Interval));

		interval->time = (int64) (value * USECS_PER_SEC);
		set_datum(rows, name, IntervalPGetDatum(interval));
	}
	else if (type != INTERVALOID && value < (type == INT4OID ? PG_INT32_MAX : 1e18))
		set_integer(rows, name, (int64) rint(value));
}

void
set_array(Rows *rows, const char *name, Datum *elements, int count)
{
	Oid type = get_element_type(column_type(rows, name));
	int16 length;
	bool by_value;
	char alignment;

	get_typlenbyvalalign(type, &length, &by_value, &alignment);
	set_datum(rows, name,
			  PointerGetDatum(construct_array(elements, count, type, length, by_value, alignment)));
}
