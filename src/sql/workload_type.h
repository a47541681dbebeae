/*
 * workload_type.h
 *	  Between struct Workload and the SQL type spinlock_workload.
 */
#ifndef SQL_WORKLOAD_TYPE_H
#define SQL_WORKLOAD_TYPE_H

#include "harness/workload.h"
#include "sql/rows.h"

extern Workload workload_from_arguments(FunctionCallInfo fcinfo);
extern Workload workload_argument(FunctionCallInfo fcinfo, int number, const char *name);
extern void set_workload_field(Workload *workload, const char *name, Datum value);
extern Datum workload_datum(const Workload *workload, Oid type);

#endif /* SQL_WORKLOAD_TYPE_H */
