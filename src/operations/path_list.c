/*
 * path_list.c
 *	  The paths in this build, and finding one by its name.
 */
#include "postgres.h"

#include "access/xlog.h"

#include "common/names.h"
#include "custom_paths.h"
#include "operations/path_list.h"
#include "platform/settings.h"

/* tools/build-facts defines CUSTOM_PATHS, from the file that CUSTOM_PATH names. */
#define PATH(name) extern const ServerPath PATH_SYMBOL(name);
#include "operations/paths/list.h"
CUSTOM_PATHS
#undef PATH

/* clang-format off */
const ServerPath *const all_paths[] = {
#define PATH(name) &PATH_SYMBOL(name),
#include "operations/paths/list.h"
	CUSTOM_PATHS
	NULL};
/* clang-format on */

bool
is_custom_path(const ServerPath *path)
{
	static const ServerPath *const custom[] = {CUSTOM_PATHS NULL};
	const ServerPath *const *each = custom;

	while (*each != NULL && *each != path)
		each++;
	return *each != NULL;
}

const ServerPath *
find_path(const char *text)
{
	const char *name = normal_name(text);
	const ServerPath *const *path = all_paths;

	while (*path != NULL && pg_strcasecmp((*path)->name, name) != 0)
		path++;
	return *path;
}

const char *
why_unavailable(const ServerPath *path)
{
	if (RecoveryInProgress())
		return "the server is a standby";
	if (path->harm != NULL && !disposable_cluster)
		return psprintf("it %s, so it needs " MODULE_NAME ".disposable_cluster to be on",
						path->harm);
	return path->lacks != NULL ? path->lacks() : NULL;
}

const char *
list_paths(void)
{
	const char *names[lengthof(all_paths)] = {0};

	for (int i = 0; all_paths[i] != NULL; i++)
		names[i] = all_paths[i]->name;
	return list_names(names);
}
