/*
 * pgbench_option_list.h
 *	  The options of pgbench that a user may pass on.  The tools read this list too.
 *
 * Each of the others would have no effect or not its usual one: we set the connection, the clients
 * and the length ourselves, read the log, drop the summary, and neither vacuum nor throttle.
 *
 * PGBENCH_OPTION(its name, its letter or "", whether it takes a value)
 */
/* clang-format off */
PGBENCH_OPTION("builtin", "b", true)
PGBENCH_OPTION("file", "f", true)
PGBENCH_OPTION("select-only", "S", false)
PGBENCH_OPTION("skip-some-updates", "N", false)
PGBENCH_OPTION("connect", "C", false)
PGBENCH_OPTION("define", "D", true)
PGBENCH_OPTION("jobs", "j", true)
PGBENCH_OPTION("protocol", "M", true)
PGBENCH_OPTION("no-vacuum", "n", false)
PGBENCH_OPTION("progress", "P", true)
PGBENCH_OPTION("scale", "s", true)
PGBENCH_OPTION("continue-on-error", "", false)
PGBENCH_OPTION("exit-on-abort", "", false)
PGBENCH_OPTION("failures-detailed", "", false)
PGBENCH_OPTION("max-tries", "", true)
PGBENCH_OPTION("progress-timestamp", "", false)
PGBENCH_OPTION("random-seed", "", true)
PGBENCH_OPTION("verbose-errors", "", false)
/* clang-format on */
