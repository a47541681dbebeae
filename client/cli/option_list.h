/*
 * option_list.h
 *	  The options of spinbench, apart from the workload's fields.  The tools read this list too.
 *
 * OPTION(its name, its letter or "", what the help calls its value or "" if it takes none,
 *		  the commands that take it, whether a report repeats it, its HelpGroup, its meaning,
 *		  its OptionType, where it goes in Options, and for a number the least and the most)
 */
/* clang-format off */
#define TWO_SERVERS "servers patch "
#define JUDGING TWO_SERVERS "compare survey "
#define IN_ROUNDS JUDGING "sweep paths "
#define MEASURING IN_ROUNDS "run "
#define WITH_NEW_RESULT MEASURING "counts sharing simulate trace "
#define ANY_COMMAND WITH_NEW_RESULT "report "

OPTION("workers", "", "N,...", MEASURING, true, HELP_MEASURING, "worker counts",
	TAKES_LEVELS, AT(workers), 1, MAX_WORKERS)
OPTION("duration", "", "TIME", MEASURING, true, HELP_MEASURING, "measuring time for each row, such as 3s",
	TAKES_TIME, AT(duration))
OPTION("time-budget", "", "TIME", MEASURING, true, HELP_MEASURING, "fit the whole command into this, such as 10min",
	TAKES_TIME, AT(time_budget))
OPTION("precision", "", "PERCENT", JUDGING, true, HELP_MEASURING, "stop when every interval is within this much",
	TAKES_NUMBER, AT(precision_pct), 0.01, 100)
OPTION("spread", "", "TIME", IN_ROUNDS, true, HELP_MEASURING, "pause between rounds, so as to cover this long",
	TAKES_TIME, AT(spread))
OPTION("dry-run", "", "", MEASURING, false, HELP_MEASURING, "check, say how long it would take, and stop",
	TAKES_NOTHING, AT(dry_run))
OPTION("margin", "", "PERCENT", JUDGING, true, HELP_MEASURING, "what still counts as the same (default 1)",
	TAKES_NUMBER, AT(margin_pct), 0, 100)
OPTION("confidence", "", "LEVEL", JUDGING, true, HELP_MEASURING, "for all rows together (default 0.95)",
	TAKES_NUMBER, AT(confidence), 0.5, 0.9999)
OPTION("rounds", "", "N", JUDGING, true, HELP_MEASURING, "samples for each row",
	TAKES_INTEGER, AT(rounds), 2, MAX_ROUNDS)
OPTION("seed", "", "N", IN_ROUNDS "simulate", true, HELP_MEASURING, "for the order of turns, and for a simulation",
	TAKES_SEED, AT(seed), 0, 1e14)
OPTION("idle", "", "N", WITH_NEW_RESULT, true, HELP_MEASURING, "keep so many idle connections to each server",
	TAKES_INTEGER, AT(idle), 0, MAX_IDLE)
OPTION("candidate-set", "", "FIELD=VALUE", "compare", true, HELP_MEASURING, "change a workload field for the candidate only",
	TAKES_ASSIGNMENT, AT(candidate_workload))

OPTION("baseline", "", "CONNINFO", "servers", false, HELP_CONNECTION, "a server of the baseline; repeat it for more",
	TAKES_WORDS, AT(servers[0]))
OPTION("candidate", "", "CONNINFO", "servers", false, HELP_CONNECTION, "the same for the candidate",
	TAKES_WORDS, AT(servers[1]))
OPTION("clients", "", "N,...", TWO_SERVERS, true, HELP_SERVERS, "client counts, for pgbench",
	TAKES_LEVELS, AT(clients), 1, MOST_CLIENTS)
OPTION("profile", "", "", TWO_SERVERS, true, HELP_SERVERS, "add each side's hottest symbols, from perf",
	TAKES_NOTHING, AT(profile))

OPTION("full", "", "", ANY_COMMAND, false, HELP_OUTPUT, "add the environment and every row's details",
	TAKES_NOTHING, AT(full))
OPTION("label", "", "TEXT", WITH_NEW_RESULT, false, HELP_OUTPUT, "a name for this result",
	TAKES_TEXT, AT(label))
OPTION("json", "", "FILE", WITH_NEW_RESULT, false, HELP_OUTPUT, "save everything, for spinbench report",
	TAKES_PRIVATE_TEXT, AT(json.path))
OPTION("csv", "", "FILE", ANY_COMMAND, false, HELP_OUTPUT, "save the rows",
	TAKES_PRIVATE_TEXT, AT(csv.path))
OPTION("plot", "", "FILE", ANY_COMMAND, false, HELP_OUTPUT, "draw them with gnuplot, as .svg or .png",
	TAKES_PRIVATE_TEXT, AT(plot.path))
OPTION("fail-if-slower", "", "", JUDGING "report", false, HELP_OUTPUT, "exit 1 if a row is slower, else 125 if undecided",
	TAKES_NOTHING, AT(fail_if_slower))

OPTION("dbname", "d", "DBNAME", WITH_NEW_RESULT, false, HELP_CONNECTION, "database name or connection string",
	TAKES_PRIVATE_TEXT, AT(dbname))
OPTION("host", "h", "HOSTNAME", MEASURING, false, HELP_CONNECTION, "server host or socket directory",
	TAKES_VARIABLE, .variable = "PGHOST")
OPTION("port", "p", "PORT", MEASURING, false, HELP_CONNECTION, "server port",
	TAKES_VARIABLE, .variable = "PGPORT")
OPTION("username", "U", "USERNAME", MEASURING, false, HELP_CONNECTION, "user name",
	TAKES_VARIABLE, .variable = "PGUSER")
OPTION("no-password", "w", "", MEASURING, false, HELP_CONNECTION, "never prompt for a password",
	TAKES_PROMPT, AT(prompt))
OPTION("password", "W", "", MEASURING, false, HELP_CONNECTION, "always prompt for a password",
	TAKES_PROMPT, AT(prompt))

OPTION("plan", "", "FILE", ANY_COMMAND, false, HELP_NONE, "a tool's; see plan/plan.h",
	TAKES_PLAN, AT(plan))
OPTION("laps", "", "N", "trace", false, HELP_NONE, "the most steps that each worker takes",
	TAKES_INTEGER, AT(laps), 1, 1000)
OPTION("traced", "", "N", "trace", false, HELP_NONE, "workers or clients",
	TAKES_INTEGER, AT(traced_workers), 1, MOST_TRACED_WORKERS)
/* clang-format on */
