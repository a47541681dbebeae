/*
 * options.c
 *	  Reads the command line.
 */
#include "postgres_fe.h"

#include "getopt_long.h"
#include "mb/pg_wchar.h"

#include "cli/option_rules.h"
#include "platform/clock.h"
#include "support/errors.h"

/* getopt's code for an option that has no letter is this plus its position. */
#define FIRST_LONG_CODE 256

/* In the order of Command's bits. */
static const struct
{
	const char *name;
	int fewest;
	int most;
	const char *operands;
} commands[] = {
	{"run", 0, 1, "at most one lock"},
	{"sweep", 1, MAX_SIDES, "from 1 to " CppAsString2(MAX_SIDES) " locks"},
	{"compare", 2, 2, "two locks: BASELINE CANDIDATE"},
	{"survey", 0, 0, "no locks"},
	{"servers", 0, 1, "at most one lock; pgbench's options go after --"},
	{"patch", 0, 0, "only a plan; run tools/patch instead"},
	{"report", 1, 26, "from 1 to 26 files"},
	{"paths", 0, MAX_SIDES, "at most " CppAsString2(MAX_SIDES) " paths"},
};

/* What goes into a result must be fit for JSON. */
static const char *
utf8(const char *text)
{
	if (pg_encoding_verifymbstr(PG_UTF8, text, (int) strlen(text)) != (int) strlen(text))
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
		case TAKES_ROUNDS:
			*(int *) place = (int) number_option(rule, value);
			break;
		case TAKES_SEED:
			*(int64 *) place = (int64) number_option(rule, value);
			break;
		case TAKES_COUNTS:
			if (!parse_counts(value, (int) rule->most, place))
				fail(
					"--%s must be a list such as 1,2,4 of up to %d numbers from 1 to %.0f, not \"%s\"",
					rule->name, MAX_COUNTS, rule->most, value);
			break;
		case TAKES_FIELD:
			add_setting(place, rule->field, utf8(value));
			break;
		case TAKES_VARIABLE:
			setenv(rule->variable, value, true);
			break;
		case TAKES_PROMPT:
			*(PasswordPrompt *) place = rule->letter == 'w' ? PROMPT_NEVER : PROMPT_ALWAYS;
			break;
		case TAKES_PLAN:
			*(Plan *) place = load_plan(value);
			break;
		case TAKES_SERVER:
			(void) list_add((Words *) place, value);
			break;
		case TAKES_ASSIGNMENT:
			add_assignments(place, utf8(value), "");
			break;
	}
}

static bool
is_switch(const OptionRule *rule)
{
	return rule->field != NULL && rule->field->type == FIELD_BOOL;
}

static struct option *
getopt_table(const OptionRules *rules)
{
	struct option *table = pg_malloc0((rules->count + 1) * sizeof(struct option));

	for (int i = 0; i < rules->count; i++)
	{
		const OptionRule *rule = &rules->items[i];

		table[i] = (struct option){rule->name, rule->value_name ? required_argument : no_argument,
								   NULL, rule->letter ? rule->letter : FIRST_LONG_CODE + i};
		if (is_switch(rule))
			table[i].has_arg = optional_argument;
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
		code = getopt_long(argc, argv, "+h:p:U:d:wW", table, NULL);
		while (number < rules->count && table[number].val != code)
			number++;
		if (number == rules->count)
		{
			tell("hint", "Try \"spinbench --help\" for more information.");
			exit_with_error();
		}

		rule = &rules->items[number];
		value = optarg;
		if (is_switch(rule) && value == NULL)
			value = optind < argc && is_switch_value(argv[optind]) ? argv[optind++] : "on";
		apply_option(options, rule, value);
		if (rule->repeated)
			(void) list_add(&options->repeat,
							rule->value_name ? psprintf("--%s=%s", rule->name, value)
											 : psprintf("--%s", rule->name));
		if (++uses[number] == 2 && rule->value_name != NULL && rule->type < TAKES_SERVER)
			tell("warning", "--%s is given more than once, and only the last counts", rule->name);
	}
}

/* Takes the command's name off the operands. */
static const char *
choose_command(Options *options)
{
	Words given = options->operands;

	if (given.count == 0)
		fail_usage("no command given");
	options->operands = (Words){0};
	for (int i = 1; i < given.count; i++)
		(void) list_add(&options->operands, given.items[i]);
	for (size_t i = 0; i < lengthof(commands); i++)
	{
		if (strcmp(given.items[0], commands[i].name) != 0)
			continue;
		if (given.count - 1 < commands[i].fewest || given.count - 1 > commands[i].most)
			fail_usage("%s takes %s", commands[i].name, commands[i].operands);
		options->command = (Command) (1 << i);
		return commands[i].name;
	}
	fail_usage("unknown command \"%s\"", given.items[0]);
}

static void
check_combination(const Options *options)
{
	bool runs_pgbench = options->with_pgbench || options->command == COMMAND_PATCH;

	if (options->with_pgbench && !(options->command & (COMMAND_SERVERS | COMMAND_PATCH)))
		fail_usage("only servers takes options for pgbench after --");
	if ((options->clients.length > 0 && !runs_pgbench) ||
		(options->workers.length > 0 && runs_pgbench && options->command == COMMAND_SERVERS))
		fail_usage("--clients goes with pgbench's options after --, and --workers without them");
	if (options->precision_pct > 0 && (options->duration > 0 || options->rounds > 0))
		fail_usage(
			"--precision sets each row's time itself; cap it with --time-budget, not --duration or --rounds");
	if (options->time_budget > 0 && options->spread > options->time_budget)
		fail_usage("--spread must not be longer than --time-budget");
	if (count_workloads(&options->candidate_workload) > 1 ||
		(count_workloads(&options->workload) > 1 &&
		 !(options->command & (COMMAND_COMPARE | COMMAND_PATCH))))
		fail_usage(
			"only the workload options of compare take lists; write a fraction with a point");
}

/* A script's folder may name a user, and the report is public. */
static const char *
without_folder(const char *word, const char *previous)
{
	const char *name = last_dir_separator(word);

	if (name == NULL)
		return word;
	if (*word != '-')
		return strcmp(previous, "-D") == 0 || strcmp(previous, "--define") == 0 ? word : name + 1;
	if (word[1] == '-')
		return strncmp(word, "--define", 8) == 0
			? word
			: psprintf("%.*s%s", (int) strcspn(word, "=") + 1, word, name + 1);
	return word[strcspn(word, "Df")] == 'f'
		? psprintf("%.*s%s", (int) strcspn(word, "f") + 1, word, name + 1)
		: word;
}

Words
without_folders(const Words *pgbench_arguments)
{
	const char *previous = "";
	Words words = {0};

	for_each(word, pgbench_arguments)
	{
		(void) list_add(&words, utf8(without_folder(*word, previous)));
		previous = *word;
	}
	return words;
}

static bool
names_sql_file(const char *operand)
{
	size_t length = strlen(operand);

	return length > 4 && pg_strcasecmp(operand + length - 4, ".sql") == 0 &&
		pg_strncasecmp(operand, "sql:", 4) != 0;
}

/* A file of SQL stands for the path "sql", with the file's text as its argument. */
static void
read_sql_files(Options *options)
{
	for_each(operand, &options->operands)
	{
		const char *file = *operand;
		const char *name = last_dir_separator(file) != NULL ? last_dir_separator(file) + 1 : file;
		StringInfo bytes;
		const char *text;
		size_t size;

		if (!names_sql_file(file))
			continue;
		bytes = read_whole_file(file);
		size = bytes->len;
		text = as_utf8(bytes->data, &size);
		if (pg_encoding_verifymbstr(PG_UTF8, text, (int) size) != (int) size)
			fail("could not read \"%s\": it is not UTF-8 text", file);
		if (strncmp(text, "\\set", 4) == 0 || strstr(text, "\n\\set") != NULL)
			fail("\"%s\" is a pgbench script, as it has \\set; a path's SQL has $1 and $2 instead",
				 file);
		*operand = psprintf("sql:%s", text);
		(void) list_add(&options->sql_files, (Fact){*operand, pnstrdup(name, strlen(name) - 4)});
	}
}

/* Turns the options that "repeat" holds so far into a whole command line. */
static void
finish_repeat(Options *options, const char *command)
{
	Words for_pgbench = without_folders(&options->pgbench_arguments);
	Words words = options->plan.command;

	if (words.count == 0)
	{
		(void) list_add(&words, "spinbench");
		(void) list_add(&words, command);
		for (int side = 0; side < 2 && options->servers[0].count > 0; side++)
			(void) list_add(&words, side == 0 ? "--baseline=CONNINFO" : "--candidate=CONNINFO");
	}
	for_each(operand, &options->operands)
		if (options->command != COMMAND_REPORT)
			(void) list_add(
				&words, utf8(names_sql_file(*operand) ? without_folder(*operand, "") : *operand));
	for_each(option, &options->repeat)
		(void) list_add(&words, *option);
	if (options->with_pgbench)
		(void) list_add(&words, "--");
	for_each(word, &for_pgbench)
		(void) list_add(&words, *word);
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
parse_options(int argc, char **argv)
{
	Options options = {.program = argv[0],
					   .began_at = clock_ns(),
					   .seed = -1,
					   .margin_pct = 1,
					   .confidence = 0.95};
	OptionRules rules = option_rules();
	int *uses = pg_malloc0(rules.count * sizeof(int));
	int end = find_own_end(&rules, argc, argv);
	const char *command;
	bool is_report;

	read_arguments(&options, &rules, uses, end, argv);

	/* For a report, "--" only ends the options. */
	is_report = options.operands.count > 0 && strcmp(options.operands.items[0], "report") == 0;
	options.with_pgbench = end < argc && !is_report;
	for (int i = end + 1; i < argc; i++)
		(void) list_add(is_report ? &options.operands : &options.pgbench_arguments, argv[i]);

	command = choose_command(&options);
	for (int i = 0; i < rules.count; i++)
		if (uses[i] > 0 && !(rules.items[i].commands & options.command))
			fail_usage("%s does not take --%s", command, rules.items[i].name);
	check_combination(&options);
	if (options.plan.seconds_left > 0)
		options.time_budget = options.plan.seconds_left;
	finish_repeat(&options, command);
	if (options.command != COMMAND_REPORT)
		read_sql_files(&options);
	return options;
}
