/*
 * option_rules.h
 *	  What each option is called, who takes it, and what the help says of it.
 */
#ifndef CLI_OPTION_RULES_H
#define CLI_OPTION_RULES_H

#include "plan/options.h"

/* What an option's value is, and so how it is read. */
typedef enum OptionType
{
	TAKES_NOTHING, /* sets a bool */
	TAKES_TEXT,
	TAKES_PRIVATE_TEXT, /* which no result holds, so any bytes will do */
	TAKES_TIME,
	TAKES_NUMBER,
	TAKES_INTEGER,
	TAKES_SEED,
	TAKES_LEVELS,
	TAKES_FIELD,
	TAKES_VARIABLE, /* sets one of libpq's, which reach pgbench too */
	TAKES_PROMPT,
	TAKES_PLAN,

	/* These may be given many times. */
	TAKES_WORDS,
	TAKES_ASSIGNMENT
} OptionType;

typedef enum HelpGroup
{
	HELP_MEASURING,
	HELP_WORKLOAD,
	HELP_SERVERS,
	HELP_OUTPUT,
	HELP_CONNECTION,
	HELP_NONE
} HelpGroup;

/* option_list.h explains the fields. */
typedef struct OptionRule
{
	const char *name;
	const char *letter;
	const char *value_name;
	const char *commands;
	bool repeated; /* in the report's command line, which is public */
	HelpGroup group;
	const char *meaning;
	OptionType type;
	size_t offset;
	double least;
	double most;
	const char *variable;
	const WorkloadField *field;
} OptionRule;

/* Such an option's value may be left out, and is then "on". */
#define is_switch(rule) ((rule)->field != NULL && (rule)->field->type == FIELD_BOOL)

typedef LIST_OF(OptionRule) OptionRules;

extern OptionRules option_rules(void);
extern void print_help(const OptionRules *rules);

#endif /* CLI_OPTION_RULES_H */
