/*
 * output_file.h
 *	  Files that appear whole or not at all.
 */
#ifndef SUPPORT_OUTPUT_FILE_H
#define SUPPORT_OUTPUT_FILE_H

#include "lib/stringinfo.h"

typedef struct OutputFile
{
	const char *path; /* NULL if the file is not wanted */
	FILE *reserve; /* has no name, and only keeps its room on the disk */
} OutputFile;

/* These two exit if the file cannot be written. */
extern void check_writable(OutputFile *file);
extern void reserve_room(OutputFile *file, size_t size);

extern bool write_whole_file(OutputFile *file, const StringInfoData *content);

#endif /* SUPPORT_OUTPUT_FILE_H */
