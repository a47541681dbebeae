/*
 * text_file.h
 *	  Reading files that may have been through mail or Windows.
 */
#ifndef SUPPORT_TEXT_FILE_H
#define SUPPORT_TEXT_FILE_H

#include "lib/stringinfo.h"

/* A result that could be larger is refused before it is measured. */
#define MAX_FILE_MB 900

/* Exits on failure.  "-" is standard input. */
extern StringInfo read_whole_file(const char *path);

/* Goes by the byte order mark, and leaves it out.  A zero byte must follow the bytes. */
extern const char *as_utf8(const char *bytes, size_t *size);

extern bool is_utf8(const char *text, size_t size);
extern const char *file_name_of(const char *path);
extern bool has_suffix(const char *name, const char *suffix);

#endif /* SUPPORT_TEXT_FILE_H */
