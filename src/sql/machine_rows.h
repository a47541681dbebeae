/*
 * machine_rows.h
 *	  The rows that describe the machine's CPUs.
 */
#ifndef SQL_MACHINE_ROWS_H
#define SQL_MACHINE_ROWS_H

#include "sql/rows.h"

extern void add_topology_rows(Rows *rows);
extern void add_latency_rows(Rows *rows, int pairs_per_distance);

#endif /* SQL_MACHINE_ROWS_H */
