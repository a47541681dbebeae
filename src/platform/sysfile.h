/*
 * sysfile.h
 *	  Reading /proc and /sys.  Nothing here allocates or raises an error: a
 *	  file that is missing or makes no sense is an unknown fact.
 */
#ifndef PLATFORM_SYSFILE_H
#define PLATFORM_SYSFILE_H

#define SYSFILE_LINE 4096

/* Prefixed to every path, so that a made-up tree can stand in; may be NULL. */
extern char *system_root;

extern bool sysfile_path(const char *path, char rooted[MAXPGPATH]);
extern FILE *sysfile_open(const char *path);
extern bool sysfile_next_line(FILE *file, char line[SYSFILE_LINE]);
extern bool sysfile_first_line(const char *path, char line[SYSFILE_LINE]);
extern bool sysfile_next_field(FILE *file, const char *key, char value[SYSFILE_LINE]);
extern bool sysfile_field(const char *path, const char *key, char value[SYSFILE_LINE]);
extern int64 sysfile_number(const char *path);
extern int64 sysfile_field_number(const char *path, const char *key);
extern int64 leading_number(const char *text);
extern bool has_word(const char *text, const char *word, const char *separators);

#endif /* PLATFORM_SYSFILE_H */
