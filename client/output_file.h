/*
 * output_file.h
 *	  Files that appear whole or not at all.
 */
#ifndef CLIENT_OUTPUT_FILE_H
#define CLIENT_OUTPUT_FILE_H

#include "lib/stringinfo.h"

extern char *check_writable(const char *path);
extern bool write_whole_file(const char *path, const StringInfoData *content);

#endif /* CLIENT_OUTPUT_FILE_H */
