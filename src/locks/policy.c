/*
 * policy.c
 *	  Reading the numbers of a wait loop from a lock's name.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "common/names.h"
#include "locks/policy.h"
#include "platform/checks.h"

typedef struct PolicyField
{
	size_t offset;
	int usual;
	int least;
	int most;
	int trait;
} PolicyField;

static const PolicyField fields[] = {
#define POLICY_FIELD(name, ...) {offsetof(WaitPolicy, name), __VA_ARGS__},
#include "locks/policy_fields.h"
#undef POLICY_FIELD
};

static const char *const field_names[] = {
#define POLICY_FIELD(name, ...) #name,
#include "locks/policy_fields.h"
#undef POLICY_FIELD
	NULL};

#define FIELD_OF(policy, number) (*(int *) ((char *) (policy) + fields[number].offset))

/* Returns the field's number. */
static int
assign(const LockKind *kind, const char *assignment, WaitPolicy *policy)
{
	size_t name_length = strcspn(assignment, "=");
	int number = choose_name("wait loop parameter", pnstrdup(assignment, name_length), field_names);
	char *digits = normal_name(assignment + name_length + (assignment[name_length] != '\0'));

	if (!(kind->traits & fields[number].trait))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("lock kind \"%s\" has no %s", kind->name, field_names[number]),
				errhint("Set it for a kind such as ttas."));
	if (*digits == '\0' || digits[strspn(digits, "0123456789")] != '\0')
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("%s must be a whole number, not \"%s\"", field_names[number], digits),
			errhint(
				"A colon separates parameters. Only spinbench sweep, and the candidate of spinbench compare, take lists."));
	check_range(field_names[number], strtod(digits, NULL), fields[number].least,
				fields[number].most);
	FIELD_OF(policy, number) = (int) strtol(digits, NULL, 10);
	return number;
}

/* Returns a bit for each field that was set. */
static int
assign_all(const LockKind *kind, const char *text, WaitPolicy *policy)
{
	int assigned = 0;

	while (text != NULL)
	{
		const char *colon = strchr(text, ':');
		int number = assign(kind, pnstrdup(text, strcspn(text, ":")), policy);

		if (assigned & 1 << number)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("%s is given twice", field_names[number]));
		assigned |= 1 << number;
		text = colon ? colon + 1 : NULL;
	}
	return assigned;
}

static void
check_order(const char *what, int least, int most)
{
	if (least > most)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("min_%s (%d) must not exceed max_%s (%d)", what, least, what, most));
}

const char *
read_policy(const LockKind *kind, const char *given, WaitPolicy *policy)
{
	StringInfoData ending;
	int assigned;

	for (size_t i = 0; i < lengthof(fields); i++)
		FIELD_OF(policy, i) = fields[i].usual;
	(void) assign_all(kind, kind->policy, policy);
	assigned = assign_all(kind, given, policy);
	check_order("sleep_us", policy->min_sleep_us, policy->max_sleep_us);
	check_order("spins", policy->min_spins, policy->max_spins);
	if (assigned == 0)
		return "";

	initStringInfo(&ending);
	for (size_t i = 0; i < lengthof(fields); i++)
		if (assigned & 1 << i)
			appendStringInfo(&ending, ":%s=%d", field_names[i], FIELD_OF(policy, i));
	return ending.data;
}
