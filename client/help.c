/*
 * help.c
 *	  spinbench --help
 */
#include "postgres_fe.h"

#include "options.h"
#include "workload_options.h"

void
print_help(void)
{
	printf("spinbench times and compares locks through test_spinlock_contention.\n\n"
		   "Usage:\n"
		   "  spinbench run [LOCK]                  one run for each worker count\n"
		   "  spinbench sweep LOCK...               throughput by workers\n"
		   "  spinbench compare BASELINE CANDIDATE  a verdict on two locks\n"
		   "  spinbench survey                      the questions of the lock threads\n"
		   "  spinbench servers --baseline=CONNINFO --candidate=CONNINFO\n"
		   "                    [LOCK | -- PGBENCH_OPTION...]\n"
		   "                                        a verdict on two servers\n"
		   "  spinbench report FILE...              show saved results; needs no server\n"
		   "\nMeasuring:\n"
		   "  --workers=N,...             worker counts\n"
		   "  --clients=N,...             client counts, for pgbench\n"
		   "  --duration=TIME             measuring time for each row, such as 3s\n"
		   "  --time-budget=TIME          fit the whole command into this, such as 10min\n"
		   "  --dry-run                   check, say how long it would take, and stop\n"
		   "  --margin=PERCENT            what still counts as the same (default 1)\n"
		   "  --confidence=LEVEL          for all rows together (default 0.95)\n"
		   "  --rounds=N                  samples for each row\n"
		   "  --seed=N                    for the order of turns\n"
		   "  --candidate-set=FIELD=VALUE change a workload field for the candidate only\n"
		   "\nWorkload:\n");
	for (const WorkloadField *field = workload_fields; field->name; field++)
	{
		const char *value = strcmp(field->sql_type, "TEXT") == 0 ? "=TEXT" : "=N";

		printf("  --%-25s %s\n",
			   psprintf("%s%s", field_option(field), field_is_switch(field) ? "[=on|off]" : value),
			   field->meaning);
	}
	printf("\nOutput:\n"
		   "  --label=TEXT                a name for this result\n"
		   "  --json=FILE                 save everything, for spinbench report\n"
		   "  --csv=FILE                  save the rows\n"
		   "  --plot=FILE.svg             draw them with gnuplot\n"
		   "  --fail-if-slower            exit 1 if a row is slower, else 125 if one is\n"
		   "                              undecided; errors always exit 255\n"
		   "  -V, --version               show the version\n"
		   "  -?, --help                  show this help\n"
		   "\nConnection:\n"
		   "  -d, --dbname=DBNAME         database name or connection string\n"
		   "  -h, --host=HOSTNAME         server host or socket directory\n"
		   "  -p, --port=PORT             server port\n"
		   "  -U, --username=USERNAME     user name\n"
		   "  -w, --no-password           never prompt for a password\n"
		   "  -W, --password              always prompt for a password\n");
}
