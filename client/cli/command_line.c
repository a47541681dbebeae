/*
 * command_line.c
 *	  Reads the command line.
 */
#include "postgres_fe.h"

#include "getopt_long.h"

#include "cli/command_line.h"
#include "cli/option_rules.h"
#include "plan/pgbench_words.h"
#include "platform/clock.h"
#include "support/errors.h"
#include "support/text_file.h"

/* getopt's code for an option that has no letter is this plus its position. */
#define FIRST_LONG_CODE 256

/* What a tool keeps back of a time budget, in order to clean up. */
#define CLEAN_UP_SECONDS 2

typedef struct CommandRule
{
	const char *name;
	Command command;
	int fewest;
	int most;
	const char *operands;
	const char *tool; /* if only that can prepare it */
} CommandRule;

static const CommandRule commands[] = {
	{"run", COMMAND_RUN, 0, 1, "at most one lock"},
	{"sweep", COMMAND_SWEEP, 1, MAX_SIDES, "from 1 to " CppAsString2(MAX_SIDES) " locks"},
	{"compare", COMMAND_COMPARE, 2, 2, "two locks: BASELINE CANDIDATE"},
	{"survey", COMMAND_SURVEY, 0, 0, "no locks"},
	{"servers", COMMAND_SERVERS, 0, 1, "at most one lock; pgbench's options go after --"},
	{"report", COMMAND_REPORT, 1, 26, "from 1 to 26 files"},
	{"paths", COMMAND_PATHS, 0, MAX_SIDES, "at most " CppAsString2(MAX_SIDES) " paths"},
	{"patch", COMMAND_PLAN, 0, 0, "no operands", "tools/patch"},
	{"counts", COMMAND_PLAN, 0, 0, "no operands", "tools/bench counts"},
	{"sharing", COMMAND_PLAN, 0, 0, "no operands", "tools/bench sharing"},
	{"simulate", COMMAND_PLAN, 0, 0, "no operands", "tools/bench simulate"},
	{"trace", COMMAND_TRACE, 0, 0, "no operands", "tools/bench counts"},
};

/* What goes into a result must be fit for JSON. */
static const char *
utf8(const char *text)
{
	if (!is_utf8(text, strlen(text)))
		fail("an argument is not valid UTF-8");
	return text;
}

static double
number_option(const OptionRule *rule, const char *value)
{
	bool whole = rule->type != TAKES_NUMBER;
	char *end;
	double number = whole ? (double) strtoll(value, &end, 10) : strtod(value, &end);

	if (end == value || *end != '\0' || !(number >= rule->least && number <= rule->most))
		fail("--%s must be a %snumber from %.15g to %.15g, not \"%s\"", rule->name,
			 whole ? "whole " : "", rule->least, rule->most, value);
	return number;
}

static void
apply_option(Options *options, const OptionRule *rule, const char *value)
{
	void *place = (char *) options + rule->offset;

	switch (rule->type)
	{
		case TAKES_NOTHING:
			*(bool *) place = true;
			break;
		case TAKES_TEXT:
		case TAKES_PRIVATE_TEXT:
			*(const char **) place = rule->type == TAKES_TEXT ? utf8(value) : value;
			break;
		case TAKES_TIME:
			if (!parse_duration(value, place))
				fail("--%s must be a time such as 500ms, 3s, 10min or 1h, not \"%s\"", rule->name,
					 value);
			break;
		case TAKES_NUMBER:
			*(double *) place = number_option(rule, value);
			break;
		case TAKES_INTEGER:
			*(int *) place = (int) number_option(rule, value);
			break;
		case TAKES_SEED:
			*(int64 *) place = (int64) number_option(rule, value);
			break;
		case TAKES_LEVELS:
			if (!parse_levels(value, (int) rule->most, place))
				fail(
					"--%s must be a list such as 1,2,4 of up to %d numbers from 1 to %.0f, not \"%s\"",
					rule->name, MAX_LEVELS, rule->most, value);
			break;
		case TAKES_FIELD:
			add_setting(place, rule->field, utf8(value));
			break;
		case TAKES_VARIABLE:
			setenv(rule->variable, value, true);
			break;
		case TAKES_PROMPT:
			*(PasswordPrompt *) place = *rule->letter == 'w' ? PROMPT_NEVER : PROMPT_ALWAYS;
			break;
		case TAKES_PLAN:
			*(Plan *) place = load_plan(value);
			help_command = options->plan.tool;
			break;
		case TAKES_WORDS:
			(void) list_add((Words *) place, value);
			break;
		case TAKES_ASSIGNMENT:
			add_assignments(place, utf8(value), "");
			break;
	}
}

static struct option *
getopt_table(const OptionRules *rules)
{
	struct option *table = pg_malloc0((rules->count + 1) * sizeof(struct option));

	for (int i = 0; i < rules->count; i++)
	{
		const OptionRule *rule = &rules->items[i];
		int takes = is_switch(rule) ? optional_argument
			: *rule->value_name		? required_argument
									: no_argument;

		table[i] = (struct option){rule->name, takes, NULL,
								   *rule->letter ? *rule->letter : FIRST_LONG_CODE + i};
	}
	return table;
}

/*
 * Reads options and operands in any order, which not every getopt does by
 * itself.  Counts each rule's uses.
 */
static void
read_arguments(Options *options, const OptionRules *rules, int *uses, int argc, char **argv)
{
	struct option *table = getopt_table(rules);

	while (optind < argc)
	{
		const OptionRule *rule;
		const char *value;
		int number = 0;
		int code;

		if (argv[optind][0] != '-' || argv[optind][1] == '\0')
		{
			(void) list_add(&options->operands, argv[optind++]);
			continue;
		}
		if (strncmp(argv[optind], "--set-up", strlen("--set-up")) == 0)
			refuse_file_for_psql("--set-up", true);
		code = getopt_long(argc, argv, "+h:p:U:d:wW", table, NULL);
		while (number < rules->count && table[number].val != code)
			number++;
		if (number == rules->count)
		{
			point_to_help();
			exit_with_error();
		}

		rule = &rules->items[number];
		value = optarg;
		if (value == NULL && is_switch(rule))
			value = optind < argc && is_switch_value(argv[optind]) ? argv[optind++] : "on";
		apply_option(options, rule, value != NULL ? value : "");
		if (rule->repeated)
			(void) list_add(&options->repeat,
							value != NULL ? psprintf("--%s=%s", rule->name, value)
										  : psprintf("--%s", rule->name));
		if (++uses[number] == 2 && value != NULL && rule->type < TAKES_WORDS)
			tell("warning", "--%s is given more than once, and only the last counts", rule->name);
	}
}

static const CommandRule *
find_command(const char *name)
{
	for (const CommandRule *rule = commands; rule < commands + lengthof(commands); rule++)
		if (strcmp(name, rule->name) == 0)
			return rule;
	fail_usage("unknown command \"%s\"", name);
}

/* Takes the command's name off the operands. */
static const CommandRule *
choose_command(Options *options)
{
	Words given = options->operands;
	const CommandRule *rule;

	if (given.count == 0)
		fail_usage("no command given");
	rule = find_command(given.items[0]);
	if (rule->tool != NULL && options->plan.tool == NULL)
		fail_usage("%s needs servers that only a tool can prepare; run %s", rule->name, rule->tool);
	if (given.count - 1 < rule->fewest || given.count - 1 > rule->most)
		fail_usage("%s takes %s", rule->name, rule->operands);
	options->command = rule->command;
	options->operands = (Words){given.count - 1, given.items + 1};
	return rule;
}

/* Turns the options that "repeat" holds so far into a whole command line, which names no folder. */
static void
finish_repeat(Options *options, const CommandRule *command)
{
	Words for_pgbench = read_pgbench_words(&options->pgbench_arguments).without_folders;
	Words words = {0};

	(void) list_add(&words, "spinbench");
	(void) list_add(&words, command->name);
	for (int side = 0; side < 2 && options->servers[0].count > 0; side++)
		(void) list_add(&words, side == 0 ? "--baseline=CONNINFO" : "--candidate=CONNINFO");
	for_each(operand, &options->operands)
		(void) list_add(&words, utf8(*operand));
	list_append(&words, &options->repeat);
	if (options->with_pgbench)
		(void) list_add(&words, "--");
	for_each(word, &for_pgbench)
		(void) list_add(&words, utf8(*word));
	options->repeat = words;
}

/* Returns the position of "--", or argc.  Exits after showing the help or the version. */
static int
find_own_end(const OptionRules *rules, int argc, char **argv)
{
	int end = 1;

	for (; end < argc && strcmp(argv[end], "--") != 0; end++)
	{
		if (strcmp(argv[end], "--help") == 0 || strcmp(argv[end], "-?") == 0)
			print_help(rules);
		else if (strcmp(argv[end], "--version") == 0 || strcmp(argv[end], "-V") == 0)
			puts("spinbench " SPINBENCH_VERSION " (PostgreSQL " PG_VERSION ")");
		else
			continue;
		leave(EXIT_SUCCESS);
	}
	return end;
}

Options
read_command_line(int argc, char **argv)
{
	Options options = {.program = argv[0],
					   .began_at = clock_ns(),
					   .seed = -1,
					   .margin_pct = 1,
					   .confidence = 0.95};
	OptionRules rules = option_rules();
	int *uses = pg_malloc0(rules.count * sizeof(int));
	int end = find_own_end(&rules, argc, argv);
	const CommandRule *command;
	bool is_report;

	/* getopt's own messages begin with this. */
	argv[0] = "spinbench";
	read_arguments(&options, &rules, uses, end, argv);

	/* For a report, "--" only ends the options. */
	is_report = options.operands.count > 0 && strcmp(options.operands.items[0], "report") == 0;
	options.with_pgbench = end < argc && !is_report;
	for (int i = end + 1; i < argc; i++)
		(void) list_add(is_report ? &options.operands : &options.pgbench_arguments, argv[i]);

	command = choose_command(&options);
	for (int i = 0; i < rules.count; i++)
		if (uses[i] > 0 && !lists_word(rules.items[i].commands, command->name))
			fail_usage("%s does not take --%s", command->name, rules.items[i].name);
	check_combination(&options);
	check_outputs(&options);
	if (options.plan.spent_seconds > 0)
		options.began_at -=
			(int64) ((options.plan.spent_seconds + CLEAN_UP_SECONDS) * NANOS_PER_SEC);
	if (options.plan.tool == NULL && options.command != COMMAND_REPORT)
		finish_repeat(&options, command);
	return options;
}
