/*
 * patch.c
 *	  The workloads for a patch, by what it changes.  tools/patch builds the
 *	  sides and names the subjects.
 *
 * In one server the module holds each lock three times, as base_X, patched_X
 * and control_X.  On two servers each side has the plain X.
 */
#include "postgres_fe.h"

#include "common/names.h"
#include "experiment/agenda.h"
#include "support/errors.h"

typedef struct PatchWorkload
{
	const char *title;
	const char *fields;
	int counts;

	/* It repeats another workload at a count of ours, so --workers leaves it out. */
	bool only_a_count;
} PatchWorkload;

/* Two pairs of the baseline's. */
#define INSTANCES_FOR_A_CONTROL 4

#define NO_WORK "hold_ns=0 think_ns=0"
#define LONG_HOLDS "hold_ns=3000 think_ns=1000"

static const PatchWorkload for_spinlocks[] = {
	{"uncontended", NO_WORK, ALONE},		   {"no work", NO_WORK, ALL_CPUS},
	{"short holds", NULL, ALL_CPUS},		   {"long holds", LONG_HOLDS, ALL_CPUS},
	{"oversubscribed", NULL, CROWDED, true},   {"holders sleep", "stall=sleep", ALL_CPUS},
	{"holders yield", "stall=yield", CROWDED}, {NULL}};

static const PatchWorkload for_lwlocks[] = {
	{"uncontended, exclusive", NO_WORK, ALONE},
	{"uncontended, shared", NO_WORK " shared_pct=100", ALONE},
	{"readers only", "hold_ns=0 think_ns=20 shared_pct=100", ALL_CPUS},
	{"90% readers", "shared_pct=90", ALL_CPUS},
	{"half readers", "shared_pct=50", ALL_CPUS},
	{"writers only, short holds", NULL, ALL_CPUS},
	{"writers only, long holds", LONG_HOLDS, ALL_CPUS},
	{"oversubscribed", "shared_pct=50", CROWDED, true},
	{"holders sleep", "shared_pct=50 stall=sleep", ALL_CPUS},
	{NULL}};

static const PatchWorkload for_queues[] = {{"kept full", "pattern=pipelined", ALONE | ALL_CPUS},
										   {"one message", "pattern=ring", ALONE | ALL_CPUS},
										   {NULL}};

/* The user's own workload options take the place of ours. */
static const PatchWorkload as_given[] = {{"as given", NULL, ALL_CPUS}, {NULL}};

static const char *const subject_names[] = {"spinlock", "lwlock", "ring", NULL};
static const struct
{
	const char *title;
	const char *lock;
	const PatchWorkload *workloads;
} subjects[] = {{"Spinlock", "s_lock", for_spinlocks},
				{"LWLock", "lwlock", for_lwlocks},
				{"Ring of queues", "s_lock", for_queues}};

static const char *const recipe_names[] = {"read-only", "track-planning", "tpcb-like", NULL};
static const struct
{
	const char *title;
	const char *builtin;
	const char *server_options;
} recipes[] = {
	{"pgbench, read-only", "--builtin=select-only", NULL},
	{"pgbench, read-only with pg_stat_statements.track_planning", "--builtin=select-only",
	 "-c pg_stat_statements.track=top -c pg_stat_statements.track_planning=on"},
	{"pgbench, tpcb-like", "--builtin=tpcb-like", NULL},
};

static int
choose(const char *what, const char *text, const char *const *names)
{
	if (find_name(text, names) < 0)
		fail("unknown %s \"%s\"; valid names are: %s", what, text, list_names(names));
	return find_name(text, names);
}

static void
add_subject(Agenda *agenda, int subject, bool on_two_servers)
{
	SectionType type = on_two_servers ? SECTION_SERVERS : SECTION_COMPARE;
	const char *lock = subjects[subject].lock;
	const char *title = subjects[subject].title;
	const char *base = on_two_servers ? lock : psprintf("base_%s", lock);
	const char *patched = on_two_servers ? lock : psprintf("patched_%s", lock);
	const char *control = on_two_servers ? lock : psprintf("control_%s", lock);
	const PatchWorkload *each =
		agenda->options->workload.count > 0 ? as_given : subjects[subject].workloads;
	const char *control_fields = each->fields;

	for (; each->title != NULL; each++)
		if (!each->only_a_count || agenda->options->workers.length == 0)
			add_question(agenda, type,
						 &(Question){psprintf("%s, %s", title, each->title), base, patched,
									 each->fields, each->counts});

	/* Code layout shows most with no work, which the first workload has. */
	if (!on_two_servers || agenda->instance_count >= INSTANCES_FOR_A_CONTROL)
		add_question(agenda, type,
					 &(Question){psprintf("%s, control: the base against a copy of itself", title),
								 base, control, control_fields, ALONE | ALL_CPUS, true});
}

void
plan_patch(Agenda *agenda)
{
	const Options *options = agenda->options;
	bool on_two_servers = options->dbname == NULL && options->operands.count > 0;
	int lock_rows;

	agenda->with_tails = true;
	if (options->dbname != NULL)
		meet_one_server(agenda);
	if (options->servers[0].count > 0 || options->dbname == NULL)
		meet_two_servers(agenda, on_two_servers);
	for_each(operand, &options->operands)
		add_subject(agenda, choose("subject", *operand, subject_names), on_two_servers);
	lock_rows = agenda->tasks.count;

	for_each(name, &options->recipes)
	{
		int recipe = choose("pgbench recipe", *name, recipe_names);
		Words arguments = {0};

		(void) list_add(&arguments, recipes[recipe].builtin);
		add_pgbench(agenda, recipes[recipe].title, &arguments, recipes[recipe].server_options);
	}
	if (options->with_pgbench)
		add_pgbench(agenda, "pgbench, as given", &options->pgbench_arguments, NULL);
	if (agenda->tasks.count == 0)
		fail_usage("there is nothing to measure; run tools/patch instead");

	/* This is a mean, and the planner shares the time out. */
	agenda->usual_duration =
		((double) (on_two_servers ? USUAL_SERVERS_DURATION : USUAL_COMPARE_DURATION) * lock_rows +
		 USUAL_PGBENCH_DURATION * (agenda->tasks.count - lock_rows)) /
		agenda->tasks.count;
}
