/*
 * layout.h
 *	  Plain text that survives a mail client: at most 78 columns, no tabs, no
 *	  control characters and no spaces at the ends of lines.
 */
#ifndef CLIENT_LAYOUT_H
#define CLIENT_LAYOUT_H

#include "json.h"

#define LINE_WIDTH 78

/* Rows are arrays of strings; the first is the heading. */
typedef struct Table
{
	Json *rows;
	int key_columns; /* repeated if the table is too wide and must be cut */
} Table;

extern char *printable(const char *text);
extern char *shortened(const char *text, int most);
extern void put_wrapped(StringInfo out, const char *lead, const char *text);
extern void put_command(StringInfo out, const Json *words);

extern Table new_table(int key_columns);
extern void new_table_row(Table *table);
extern void add_cell(Table *table, const char *text);
extern void put_table(StringInfo out, const Table *table);

#endif /* CLIENT_LAYOUT_H */
