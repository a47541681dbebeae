/*
 * workload_options.c
 *	  The workload's fields as options.  Each value is checked here; how they go
 *	  together is for the server to say.
 */
#include "postgres_fe.h"

#include "plan/workload_options.h"
#include "common/names.h"
#include "support/errors.h"

static char *
with_replaced(const char *text, char from, char to)
{
	char *copy = pg_strdup(text);

	for (char *c = copy; (c = strchr(c, from)) != NULL;)
		*c = to;
	return copy;
}

char *
field_option(const WorkloadField *field)
{
	return with_replaced(field->name, '_', '-');
}

bool
is_switch_value(const char *text)
{
	return find_name(text, field_choices(&(WorkloadField){.type = FIELD_BOOL})) >= 0;
}

static const char *
checked_value(const WorkloadField *field, const char *value)
{
	Workload scratch;

	if (set_field_text(&scratch, field, value))
		return value;
	if (field->type == FIELD_BOOL)
		fail("--%s must be on or off, not \"%s\"", field_option(field), value);
	if (field_choices(field) != NULL)
		fail("unknown %s \"%s\"; valid names are: %s", field->name, value,
			 list_names(field_choices(field)));
	if (field->type == FIELD_TEXT)
		fail("--%s must have at most %.0f bytes", field_option(field), field->most);
	fail("--%s must be a %snumber from %.15g to %.15g, not \"%s\"", field_option(field),
		 field->type == FIELD_FLOAT8 ? "" : "whole ", field->least, field->most, value);
}

static void
put_setting(Settings *settings, Setting setting)
{
	for_each(earlier, settings)
	{
		if (earlier->field == setting.field)
		{
			*earlier = setting;
			return;
		}
	}
	(void) list_add(settings, setting);
}

/* "1,000" is more likely a thousand than a 1 and a 0. */
static void
check_list_item(const char *list, const char *item, bool first)
{
	if (!first && item[0] == '0' && isdigit((unsigned char) item[1]))
		fail(
			"%s has \"%.*s\" after a comma; a comma separates a list's values, so write numbers without one",
			list, (int) strcspn(item, ",:"), item);
}

void
add_setting(Settings *settings, const WorkloadField *field, const char *text)
{
	const char *separators = field_is_text(field) || field->type == FIELD_BOOL ? "" : ",";
	Setting setting = {field};

	for (size_t length;; text += length + 1)
	{
		length = strcspn(text, separators);
		check_list_item(psprintf("--%s", field_option(field)), text, setting.values.count == 0);
		(void) list_add(&setting.values, checked_value(field, pnstrdup(text, length)));
		if (text[length] == '\0')
			break;
	}
	put_setting(settings, setting);
}

/* From such as "hold_ns=100", or several with one of the separators between them. */
void
add_assignments(Settings *settings, const char *text, const char *separators)
{
	do
	{
		char *assignment = pnstrdup(text, strcspn(text, separators));
		size_t name_length = strcspn(assignment, "=");
		const WorkloadField *field =
			find_workload_field(with_replaced(pnstrdup(assignment, name_length), '-', '_'));

		if (field == NULL || assignment[name_length] != '=')
			fail_usage("\"%s\" is not FIELD=VALUE with a workload field", assignment);
		add_setting(settings, field, assignment + name_length + 1);
		text += strlen(assignment);
	} while (*text++ != '\0');
}

Settings
overlay_settings(const Settings *base, const Settings *changes)
{
	Settings both = {0};

	for_each(setting, base)
		put_setting(&both, *setting);
	for_each(setting, changes)
		put_setting(&both, *setting);
	return both;
}

/* "assignments" have spaces between them, and may be NULL. */
Settings
with_assignments(const Settings *base, const char *assignments)
{
	Settings changes = {0};

	if (assignments != NULL)
		add_assignments(&changes, assignments, " ");
	return overlay_settings(base, &changes);
}

/* Adds a lock for each combination of the lists in a name such as "ttas:a=1,2:b=3,4". */
void
add_lock_variants(Words *locks, const char *name, int most)
{
	const char *comma =
		pg_strncasecmp(name + strspn(name, " "), "sql:", 4) != 0 ? strchr(name, ',') : NULL;
	const char *value = comma;
	const char *rest;

	while (value != NULL && value > name && value[-1] != '=' && value[-1] != ':')
		value--;
	if (value == NULL || value == name || value[-1] != '=')
	{
		if (locks->count == most)
			fail("these lists make more than %d locks", most);
		(void) list_add(locks, name);
		return;
	}
	rest = comma + strcspn(comma, ":");
	for (const char *item = value; item <= rest; item += strcspn(item, ",:") + 1)
	{
		check_list_item(name, item, item == value);
		add_lock_variants(locks,
						  psprintf("%.*s%.*s%s", (int) (value - name), name,
								   (int) strcspn(item, ",:"), item, rest),
						  most);
	}
}

/* Lists make a grid, with a workload for each combination of their values. */
double
count_workloads(const Settings *settings)
{
	double count = 1;

	for_each(setting, settings)
		count *= setting->values.count;
	return count;
}

/* "tight_pin" is the server's default, which depends on its platform. */
Workload
nth_workload(const Settings *settings, int n, const char *tight_pin)
{
	Workload workload = {0};

	/* The other defaults depend on the pattern, which is the first field. */
	for_each(setting, settings)
		if (setting->field == &workload_fields[0])
			set_field_text(&workload, setting->field, setting->values.items[0]);
	workload = default_workload(workload.pattern);
	if (workload.pattern == PATTERN_TIGHT)
		workload.pin = tight_pin;

	for (int i = settings->count - 1; i >= 0; i--)
	{
		const Words *values = &settings->items[i].values;

		set_field_text(&workload, settings->items[i].field, values->items[n % values->count]);
		n /= values->count;
	}
	return workload;
}
