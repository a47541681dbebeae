/*
 * workload_type.h
 *	  Between struct Workload and the SQL type spinlock_workload.
 */
#ifndef SQL_WORKLOAD_TYPE_H
#define SQL_WORKLOAD_TYPE_H

#include "common/workload.h"
#include "sql/rows.h"

extern Workload workload_from_arguments(FunctionCallInfo fcinfo);
extern Workload workload_from_datum(Datum datum, const char *name);
extern Workload workload_argument(FunctionCallInfo fcinfo, int number, const char *name);
extern Workload ring_workload(Pattern pattern, Datum queue_size, Datum message);
extern Datum workload_datum(const Workload *workload, Oid type);

#endif /* SQL_WORKLOAD_TYPE_H */
