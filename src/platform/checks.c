/*
 * checks.c
 *	  The errors for a number out of range and for an unknown name.
 */
#include "postgres.h"

#include "common/names.h"
#include "platform/checks.h"

/* NaN is in no range. */
void
check_range(const char *name, double value, double least, double most)
{
	if (!(value >= least && value <= most))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be between %.15g and %.15g, not %.15g", name, least, most, value));
}

/* Returns the index of the text among the names, which end with NULL. */
int
choose_name(const char *what, const char *text, const char *const *names)
{
	int index = find_name(text, names);

	if (index < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown %s \"%s\"", what, normal_name(text)),
				errhint("Valid names are: %s.", list_names(names)));
	return index;
}
