/*
 * table.h
 *	  Tables of text, cut into several where they are too wide for a mail.
 */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/layout.h"

typedef struct Table
{
	Words long_keys; /* that are shown by a number, and spelt out below the table */
	int key_columns; /* the first ones, which every part repeats */
	LIST_OF(Words) rows; /* the first is the heading */
} Table;

extern void new_table_row(Table *table);
extern void add_cell(Table *table, const char *text);
extern void put_table(StringInfo out, const Table *table);

#endif /* REPORT_TABLE_H */
