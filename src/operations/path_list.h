/*
 * path_list.h
 *	  The paths in this build, and finding one by its name.
 */
#ifndef OPERATIONS_PATH_LIST_H
#define OPERATIONS_PATH_LIST_H

#include "operations/path.h"

/* Ends with NULL. */
extern const ServerPath *const all_paths[];

/* Both return NULL if there is none. */
extern bool is_custom_path(const ServerPath *path);
extern const ServerPath *find_path(const char *text);
extern const char *list_paths(void);
extern const char *why_unavailable(const ServerPath *path);

#endif /* OPERATIONS_PATH_LIST_H */
