/*
 * names.h
 *	  Names as users type them: letter case and spaces round them do not matter.
 */
#ifndef COMMON_NAMES_H
#define COMMON_NAMES_H

extern char *normal_name(const char *text);

/* In both, "names" ends with NULL. */
extern int find_name(const char *text, const char *const *names);
extern char *list_names(const char *const *names);

#endif /* COMMON_NAMES_H */
