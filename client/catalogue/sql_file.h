/*
 * sql_file.h
 *	  A user's file of SQL, or of C, as an operand.
 */
#ifndef CATALOGUE_SQL_FILE_H
#define CATALOGUE_SQL_FILE_H

extern bool names_c_file(const char *operand);
extern bool names_sql_file(const char *operand);
extern const char *sql_file_row_name(const char *file);

/* Returns the name by which the extension runs it, which is "sql:" and the text.  Exits on failure. */
extern const char *read_sql_file(const char *file);

#endif /* CATALOGUE_SQL_FILE_H */
