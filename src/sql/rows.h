/*
 * rows.h
 *	  Filling result rows by column name.  A column never set is NULL.
 */
#ifndef SQL_ROWS_H
#define SQL_ROWS_H

#include "funcapi.h"
#include "utils/tuplestore.h"

typedef struct Rows
{
	TupleDesc columns;
	Tuplestorestate *store; /* NULL for a single row */
	Datum *values;
	bool *nulls;
} Rows;

extern Rows *rows_of_type(TupleDesc columns);
extern Rows *result_row(FunctionCallInfo fcinfo);
extern Rows *result_set(FunctionCallInfo fcinfo);
extern Datum row_datum(Rows *rows);
extern void add_row(Rows *rows);

extern bool has_column(const Rows *rows, const char *name);
extern Oid column_type(const Rows *rows, const char *name);
extern void set_datum(Rows *rows, const char *name, Datum value);
extern void set_text(Rows *rows, const char *name, const char *value);
extern void set_integer(Rows *rows, const char *name, int64 value);
extern void set_number(Rows *rows, const char *name, double value);
extern void set_array(Rows *rows, const char *name, Datum *elements, int count);

#endif /* SQL_ROWS_H */
