/*
 * table.h
 *	  Tables of text, cut into several where they are too wide for a mail.
 */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/layout.h"

#define WIDEST_NAME 34

typedef struct Table
{
	Words long_keys; /* that are shown by a number, and spelt out below the table */
	int key_columns; /* the first ones, which every part repeats */
	bool named; /* the first column has names, which go to the left */
	int widest_name; /* 0 for WIDEST_NAME */
	LIST_OF(Words) rows; /* the first is the heading */
} Table;

extern void new_table_row(Table *table);
extern void add_cell(Table *table, const char *text);
extern void add_cells(Table *table, int count, const char *const *texts);
extern int table_width(const Table *table);
extern void put_table(StringInfo out, const Table *table);

/* Adds a whole row. */
#define add_table_row(table, ...) \
	(new_table_row(table), \
	 add_cells(table, (int) lengthof(((const char *[]){__VA_ARGS__})), \
			   ((const char *[]){__VA_ARGS__})))

#endif /* REPORT_TABLE_H */
