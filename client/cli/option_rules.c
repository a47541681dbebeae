/*
 * option_rules.c
 *	  The list of options, and spinbench --help.
 */
#include "postgres_fe.h"

#include "cli/option_rules.h"
#include "common/trace_marks.h"
#include "common/units.h"
#include "report/layout.h"

#define MOST_CLIENTS 100000

#define AT(field) offsetof(Options, field)

static const OptionRule fixed_rules[] = {
#define OPTION(...) {__VA_ARGS__},
#include "cli/option_list.h"
#undef OPTION
};

OptionRules
option_rules(void)
{
	OptionRules rules = {0};

	for (size_t i = 0; i < lengthof(fixed_rules); i++)
		(void) list_add(&rules, fixed_rules[i]);
	for (const WorkloadField *field = workload_fields; field->name; field++)
		(void) list_add(&rules,
						(OptionRule){field_option(field), "", field_is_text(field) ? "TEXT" : "N",
									 MEASURING "simulate", true, HELP_WORKLOAD, field->meaning,
									 TAKES_FIELD, AT(workload), .field = field});
	return rules;
}

static void
print_option(const OptionRule *rule)
{
	StringInfo text = makeStringInfo();
	const char *letter = *rule->letter ? psprintf("-%s, ", rule->letter) : "";
	const char *value = *rule->value_name ? psprintf("=%s", rule->value_name) : "";

	if (is_switch(rule))
		value = "[=on|off]";
	put_wrapped(text, psprintf("  %-27s ", psprintf("%s--%s%s", letter, rule->name, value)),
				rule->meaning);
	fputs(text->data, stdout);
}

static void
print_usage(void)
{
	printf("spinbench times locks and the server's paths through test_spinlock_contention.\n\n"
		   "Usage:\n"
		   "  spinbench run [LOCK]                  one run for each worker count\n"
		   "  spinbench sweep LOCK...               throughput by workers\n"
		   "  spinbench compare BASELINE CANDIDATE  a verdict on two locks\n"
		   "  spinbench survey                      the questions of the lock threads\n"
		   "  spinbench paths [PATH...]             where the server's paths stop scaling\n"
		   "  spinbench servers --baseline=CONNINFO --candidate=CONNINFO\n"
		   "                    [LOCK | -- PGBENCH_OPTION...]\n"
		   "                                        a verdict on two servers\n"
		   "  spinbench report FILE...              show saved results; needs no server\n"
		   "  spinbench -V, --version               show the version\n"
		   "  spinbench -?, --help                  show this help\n\n"
		   "A LOCK may also be a path, or sql:TEXT whose last statement is repeated.\n");
}

void
print_help(const OptionRules *rules)
{
	static const char *const headings[] = {
		[HELP_MEASURING] = "Measuring",
		[HELP_WORKLOAD] = "Workload (compare takes lists of numbers, such as 0,50,1000)",
		[HELP_SERVERS] = "Two servers",
		[HELP_OUTPUT] = "Output",
		[HELP_CONNECTION] = "Connection"};

	print_usage();
	for (size_t group = 0; group < lengthof(headings); group++)
	{
		printf("\n%s:\n", headings[group]);
		for_each(rule, rules)
			if (rule->group == group)
				print_option(rule);
	}
	printf("\nErrors exit with status 255.\n");
}
