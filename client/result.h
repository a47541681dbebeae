/*
 * result.h
 *	  The document that holds a command's results; docs/spinbench.md has its
 *	  format.  Reports are made from this alone, so a saved one reads the same.
 */
#ifndef CLIENT_RESULT_H
#define CLIENT_RESULT_H

#include "options.h"

#define FORMAT_VERSION 1

extern Json *new_result(const Options *options, Json *environment, Json *warning_texts);
extern Json *add_section(Json *result, const char *type, const char *title);
extern void add_row_warning(Json *row, const char *code);
extern void mark_complete(Json *result);

extern Json *first_section(const Json *result);
extern Json *first_row(const Json *section);
extern bool section_has_verdicts(const Json *section);
extern bool has_rows(const Json *result);
extern bool has_verdict(const Json *result, const char *verdict);
extern bool is_complete(const Json *result);
extern const char *result_name(const Json *results, const Json *result);

/* result_file.c.  NULL if the bytes are no result; *problem then says why. */
extern Json *parse_result(const char *bytes, size_t size, const char **problem);
extern Json *load_result(const char *path);

#endif /* CLIENT_RESULT_H */
