/*
 * side.c
 *	  From a name and a workload to the operation that runs them.
 */
#include "postgres.h"

#include "common/names.h"
#include "operations/operation.h"
#include "operations/path_list.h"

Side
side_named(const char *name, const Workload *workload)
{
	const char *colon = strchr(name, ':');
	Side side = {.workload = *workload, .path = find_path(pnstrdup(name, strcspn(name, ":")))};

	if (side.path != NULL)
	{
		side.operation = &path_operation;
		side.argument = colon != NULL ? colon + 1 : NULL;
		side.name = psprintf("%s%s", side.path->name, colon != NULL ? colon : "");
	}
	else if (strcmp(name, RELAY_NAME) == 0)
	{
		side.operation = &relay_operation;
		side.name = RELAY_NAME;
	}
	else
	{
		side.operation = workload->pattern == PATTERN_TIGHT ? &tight_operation : &ring_operation;
		side.lock = find_lock(name);
		side.name = side.lock.name;
	}
	return side;
}

Side
choose_side(const char *name, const Workload *workload)
{
	char *kind = normal_name(pnstrdup(name, strcspn(name, ":/#")));
	Side side;

	if (find_path(kind) == NULL && find_name(kind, lock_kind_names()) < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown lock kind \"%s\"", kind),
				errhint("Valid names are: %s; and the paths %s.", list_names(lock_kind_names()),
						list_paths()));
	side = side_named(name, workload);
	if (side.operation->accept != NULL)
		side.operation->accept(&side);
	return side;
}
