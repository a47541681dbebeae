/*
 * options.c
 *	  The command line.
 */
#include "postgres_fe.h"

#include "getopt_long.h"
#include "mb/pg_wchar.h"

#include "errors.h"
#include "options.h"
#include "workload_options.h"

#define ONE_SERVER (COMMAND_RUN | COMMAND_SWEEP | COMMAND_COMPARE | COMMAND_SURVEY)
#define MEASURING (ONE_SERVER | COMMAND_SERVERS)
#define JUDGING (COMMAND_COMPARE | COMMAND_SURVEY | COMMAND_SERVERS)
#define ANY_COMMAND (MEASURING | COMMAND_REPORT)

#define MOST_WORKERS 1024
#define MOST_CLIENTS 100000
#define MOST_ROUNDS 10000

typedef enum OptionCode
{
	OPTION_WORKERS = 256,
	OPTION_CLIENTS,
	OPTION_DURATION,
	OPTION_TIME_BUDGET,
	OPTION_DRY_RUN,
	OPTION_ROUNDS,
	OPTION_SEED,
	OPTION_MARGIN,
	OPTION_CONFIDENCE,
	OPTION_CANDIDATE_SET,
	OPTION_BASELINE,
	OPTION_CANDIDATE,
	OPTION_LABEL,
	OPTION_JSON,
	OPTION_CSV,
	OPTION_PLOT,
	OPTION_FAIL_IF_SLOWER,
	OPTION_FIRST_FIELD
} OptionCode;

typedef struct OptionRule
{
	const char *name;
	int has_arg;
	int code;
	int commands;
	bool repeated; /* in the report's command line, which is public */
} OptionRule;

static const OptionRule fixed_rules[] = {
	{"host", required_argument, 'h', MEASURING, false},
	{"port", required_argument, 'p', MEASURING, false},
	{"username", required_argument, 'U', MEASURING, false},
	{"dbname", required_argument, 'd', ONE_SERVER, false},
	{"no-password", no_argument, 'w', MEASURING, false},
	{"password", no_argument, 'W', MEASURING, false},
	{"baseline", required_argument, OPTION_BASELINE, COMMAND_SERVERS, false},
	{"candidate", required_argument, OPTION_CANDIDATE, COMMAND_SERVERS, false},
	{"workers", required_argument, OPTION_WORKERS, MEASURING, true},
	{"clients", required_argument, OPTION_CLIENTS, COMMAND_SERVERS, true},
	{"duration", required_argument, OPTION_DURATION, MEASURING, true},
	{"time-budget", required_argument, OPTION_TIME_BUDGET, MEASURING, true},
	{"dry-run", no_argument, OPTION_DRY_RUN, MEASURING, false},
	{"rounds", required_argument, OPTION_ROUNDS, JUDGING, true},
	{"seed", required_argument, OPTION_SEED, JUDGING | COMMAND_SWEEP, true},
	{"margin", required_argument, OPTION_MARGIN, JUDGING, true},
	{"confidence", required_argument, OPTION_CONFIDENCE, JUDGING, true},
	{"candidate-set", required_argument, OPTION_CANDIDATE_SET, COMMAND_COMPARE, true},
	{"label", required_argument, OPTION_LABEL, MEASURING, false},
	{"json", required_argument, OPTION_JSON, MEASURING, false},
	{"csv", required_argument, OPTION_CSV, ANY_COMMAND, false},
	{"plot", required_argument, OPTION_PLOT, ANY_COMMAND, false},
	{"fail-if-slower", no_argument, OPTION_FAIL_IF_SLOWER, JUDGING | COMMAND_REPORT, false},
};

/* In the order of Command's bits. */
static const struct
{
	const char *name;
	int fewest;
	int most;
	const char *operands;
} commands[] = {
	{"run", 0, 1, "at most one lock"},
	{"sweep", 1, 64, "from 1 to 64 locks"},
	{"compare", 2, 2, "two locks: BASELINE CANDIDATE"},
	{"survey", 0, 0, "no locks"},
	{"servers", 0, 1, "at most one lock; pgbench's options go after --"},
	{"report", 1, 26, "from 1 to 26 files"},
};

static OptionRule rules[lengthof(fixed_rules) + 64];
static struct option long_options[lengthof(rules)];

static void
build_rules(void)
{
	int count = lengthof(fixed_rules);

	memcpy(rules, fixed_rules, sizeof(fixed_rules));
	for (int i = 0; workload_fields[i].name; i++)
		rules[count++] = (OptionRule){field_option(&workload_fields[i]),
									  field_is_switch(&workload_fields[i]) ? optional_argument
																		   : required_argument,
									  OPTION_FIRST_FIELD + i, MEASURING, true};
	for (int i = 0; i < count; i++)
		long_options[i] = (struct option){rules[i].name, rules[i].has_arg, NULL, rules[i].code};
}

static double
duration_option(const OptionRule *rule, const char *value)
{
	double seconds;

	if (!parse_duration(value, &seconds))
		fail("--%s must be a time such as 500ms, 3s, 10min or 1h, not \"%s\"", rule->name, value);
	return seconds;
}

static void
counts_option(const OptionRule *rule, const char *value, int most, Counts *counts)
{
	if (!parse_counts(value, most, counts))
		fail("--%s must be a list such as 1,2,4 of up to %d numbers from 1 to %d, not \"%s\"",
			 rule->name, MAX_COUNTS, most, value);
}

static void
apply_option(Options *options, const OptionRule *rule, const char *value)
{
	switch (rule->code)
	{
		/* As variables these reach pgbench too, and a connection string wins. */
		case 'h':
			setenv("PGHOST", value, true);
			break;
		case 'p':
			setenv("PGPORT", value, true);
			break;
		case 'U':
			setenv("PGUSER", value, true);
			break;
		case 'd':
			options->dbname = value;
			break;
		case 'w':
		case 'W':
			options->prompt = rule->code == 'w' ? PROMPT_NEVER : PROMPT_ALWAYS;
			break;
		case OPTION_BASELINE:
		case OPTION_CANDIDATE:
			json_add_string(rule->code == OPTION_BASELINE ? options->baselines
														  : options->candidates,
							NULL, value);
			break;
		case OPTION_WORKERS:
		case OPTION_CLIENTS:
			if ((rule->code == OPTION_CLIENTS) != (options->pgbench_arguments != NULL))
				fail_usage(
					"--clients goes with pgbench's options after --, and --workers without them");
			counts_option(rule, value, rule->code == OPTION_WORKERS ? MOST_WORKERS : MOST_CLIENTS,
						  &options->counts);
			break;
		case OPTION_DURATION:
			options->duration = duration_option(rule, value);
			break;
		case OPTION_TIME_BUDGET:
			options->time_budget = duration_option(rule, value);
			break;
		case OPTION_DRY_RUN:
			options->dry_run = true;
			break;
		case OPTION_ROUNDS:
			options->rounds =
				(int) strtol(checked_number(rule->name, value, 2, MOST_ROUNDS, true), NULL, 10);
			break;
		case OPTION_SEED:
			options->seed = checked_number(rule->name, value, 0, 1e14, true);
			break;
		case OPTION_MARGIN:
			options->margin = checked_number(rule->name, value, 0, 100, false);
			break;
		case OPTION_CONFIDENCE:
			options->confidence = checked_number(rule->name, value, 0.5, 0.9999, false);
			break;
		case OPTION_CANDIDATE_SET:
			set_field_by_assignment(options->candidate_workload, value);
			break;
		case OPTION_LABEL:
			options->label = value;
			break;
		case OPTION_JSON:
			options->json_path = value;
			break;
		case OPTION_CSV:
			options->csv_path = value;
			break;
		case OPTION_PLOT:
			options->plot_path = value;
			break;
		case OPTION_FAIL_IF_SLOWER:
			options->fail_if_slower = true;
			break;
		default:
			set_field(options->workload, &workload_fields[rule->code - OPTION_FIRST_FIELD], value);
	}
}

/* What goes into a result must be fit for JSON. */
static const char *
utf8(const char *text)
{
	if (pg_encoding_verifymbstr(PG_UTF8, text, (int) strlen(text)) != (int) strlen(text))
		fail("an argument is not valid UTF-8");
	return text;
}

/*
 * Reads options and operands in any order, which not every getopt does by
 * itself.  Returns the rules that were used, ending with NULL.
 */
static const OptionRule **
read_arguments(Options *options, int argc, char **argv)
{
	const OptionRule **used = pg_malloc0((argc * 2 + 1) * sizeof(OptionRule *));
	int used_count = 0;

	while (optind < argc)
	{
		const OptionRule *rule = rules;
		const char *value;
		int code;

		if (argv[optind][0] != '-' || argv[optind][1] == '\0')
		{
			json_add_string(options->operands, NULL, argv[optind++]);
			continue;
		}
		code = getopt_long(argc, argv, "+h:p:U:d:wW", long_options, NULL);
		while (rule->name != NULL && rule->code != code)
			rule++;
		if (rule->name == NULL)
		{
			tell("hint", "Try \"spinbench --help\" for more information.");
			exit_with_error();
		}

		value = optarg;
		if (rule->has_arg == optional_argument && value == NULL)
			value = optind < argc && is_switch_value(argv[optind]) ? argv[optind++] : "on";
		if (rule->repeated || rule->code == OPTION_LABEL)
			utf8(value);
		apply_option(options, rule, value);
		if (rule->repeated)
			json_add_string(options->repeat, NULL, psprintf("--%s=%s", rule->name, value));
		if (used_count < argc * 2)
			used[used_count++] = rule;
	}
	return used;
}

/* Takes the command's name off the operands. */
static const char *
choose_command(Options *options)
{
	const Json *word = json_first(options->operands);

	if (word == NULL)
		fail_usage("no command given");
	options->operands->first = word->next;
	for (size_t i = 0; i < lengthof(commands); i++)
	{
		int count = json_count(options->operands);

		if (strcmp(word->text, commands[i].name) != 0)
			continue;
		if (count < commands[i].fewest || count > commands[i].most)
			fail_usage("%s takes %s", word->text, commands[i].operands);
		options->command = (Command) (1 << i);
		return word->text;
	}
	fail_usage("unknown command \"%s\"", word->text);
}

/* Turns the options that "repeat" holds so far into a whole command line. */
static void
finish_repeat(Options *options, const char *command)
{
	Json *words = json_new(JSON_ARRAY, NULL);
	const char *wrapper = getenv("SPINBENCH_INVOKED_AS");
	char *start = psprintf(
		"spinbench\n%s%s", command,
		options->command == COMMAND_SERVERS ? "\n--baseline=CONNINFO\n--candidate=CONNINFO" : "");

	/* A script that calls us names itself and its arguments, a line each. */
	if (wrapper != NULL)
		start = pg_strdup(utf8(wrapper));
	for (char *word = strtok(start, "\n"); word; word = strtok(NULL, "\n"))
		json_add_string(words, NULL, word);
	for (const Json *word = json_first(options->operands);
		 word && options->command != COMMAND_REPORT; word = word->next)
		json_add_string(words, NULL, utf8(word->text));
	for (const Json *word = json_first(options->repeat); word; word = word->next)
		json_add_string(words, NULL, word->text);
	if (options->pgbench_arguments != NULL)
		json_add_string(words, NULL, "--");
	for (const Json *word = json_first(options->pgbench_arguments); word; word = word->next)
		json_add_string(words, NULL, utf8(word->text));
	options->repeat = words;
}

Options
parse_options(int argc, char **argv)
{
	Options options = {
		.operands = json_new(JSON_ARRAY, NULL),
		.repeat = json_new(JSON_ARRAY, NULL),
		.baselines = json_new(JSON_ARRAY, NULL),
		.candidates = json_new(JSON_ARRAY, NULL),
		.workload = json_new(JSON_OBJECT, NULL),
		.candidate_workload = json_new(JSON_OBJECT, NULL),
		.margin = "1",
		.confidence = "0.95",
	};
	const OptionRule **used;
	const char *command;
	int own = 1;

	for (; own < argc && strcmp(argv[own], "--") != 0; own++)
	{
		bool help = strcmp(argv[own], "--help") == 0 || strcmp(argv[own], "-?") == 0;

		if (help)
			print_help();
		else if (strcmp(argv[own], "--version") == 0 || strcmp(argv[own], "-V") == 0)
			puts("spinbench " SPINBENCH_VERSION " (PostgreSQL " PG_VERSION ")");
		else
			continue;
		exit(EXIT_SUCCESS);
	}
	if (own < argc)
		options.pgbench_arguments = json_new(JSON_ARRAY, NULL);
	for (int i = own + 1; i < argc; i++)
		json_add_string(options.pgbench_arguments, NULL, argv[i]);

	build_rules();
	used = read_arguments(&options, own, argv);
	if (json_first(options.operands) != NULL &&
		strcmp(json_first(options.operands)->text, "report") == 0)
	{
		/* Here "--" only ends the options. */
		for (int i = own + 1; i < argc; i++)
			json_add_string(options.operands, NULL, argv[i]);
		options.pgbench_arguments = NULL;
	}
	command = choose_command(&options);
	for (; *used != NULL; used++)
		if (!((*used)->commands & options.command))
			fail_usage("%s does not take --%s", command, (*used)->name);
	if (options.pgbench_arguments != NULL && options.command != COMMAND_SERVERS)
		fail_usage("only servers takes options for pgbench after --");
	finish_repeat(&options, command);
	return options;
}
