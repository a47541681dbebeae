/*
 * patch.c
 *	  The agenda of the commands that a tool has prepared: patch, counts and sharing.
 */
#include "postgres_fe.h"

#include "catalogue/choice.h"
#include "catalogue/counts.h"
#include "catalogue/timing.h"
#include "experiment/agenda.h"
#include "platform/host.h"
#include "support/errors.h"

/* Enough for them to meet, and to find most ways in which a patch can break a path. */
#define TRY_OUT_WORKERS 4
#define TRY_OUT_NS (40 * NANOS_PER_MS)

static void
add_host_fact(void *facts, const char *name, const char *value)
{
	(void) list_add((Facts *) facts, (Fact){name, value ? pg_strdup(value) : NULL});
}

static void
add_counts_section(Agenda *agenda, Question question)
{
	Result *result = &agenda->result;
	Section heading = section_for(&question);
	int first = result->sections.count;

	heading.type = SECTION_COUNTS;
	add_sections(agenda, &question, heading);
	for (int candidate = 1; candidate < Max(question.sides.count, 2); candidate++)
	{
		ResultRow *row = list_add(&result->sections.items[first + candidate - 1].rows, empty_row());

		row->workers = 1;
		row->sides[0].lock = question.sides.items[0];
		row->sides[1].lock =
			candidate < question.sides.count ? question.sides.items[candidate] : NULL;
		set_counts(row, agenda->options, &question, (Pair){0, candidate});
	}
}

/* The tool has brought all the figures, so this makes the whole result.  A lock's rows count few different operations. */
static void
take_over_counts(Agenda *agenda, const Questions *questions)
{
	Words counted = {0};

	describe_host(&(FactSink){add_host_fact, &agenda->result.environment});
	if (agenda->options->tool.server_version != NULL)
		(void) list_add(&agenda->result.environment,
						(Fact){"server_version", agenda->options->tool.server_version});
	for_each(question, questions)
	{
		Traced traced = traced_side(agenda->options, question, 0);
		int count_before = counted.count;

		if (traced.name != NULL &&
			intern_word(&counted, psprintf("%d %s", traced.shared, traced.name)) == count_before)
			add_counts_section(agenda, *question);
	}
	if (counted.count == 0)
		fail("nothing could be counted: the tracer cannot follow a ring's messages");
	drop_empty_sections(&agenda->result);
	agenda->result.complete = true;
}

static bool
path_works(Agenda *agenda, int side, const Question *path)
{
	Workload workload = default_workload(PATTERN_TIGHT);
	ResultRow ignored;

	workload.think_ns = 0;
	workload.pin = "none";
	return run_lock_once(agenda->instances[side][0], path->sides.items[0], &workload,
						 TRY_OUT_WORKERS, TRY_OUT_NS, &ignored);
}

/*
 * The tracer would wait for ever for a path that a patch has sent into a loop.  So each first
 * runs natively, where the extension's watchdog ends that.  Exits in any case.
 */
static void
try_paths_out(Agenda *agenda, const Questions *paths)
{
	meet_two_servers(agenda, true);
	for_each(path, paths)
	{
		agenda->trying_out = path->name;
		for (int side = 1; side < agenda->server_sides; side++)
		{
			if (path_works(agenda, side, path))
				continue;
			if (!path_works(agenda, 0, path))
				fail("%s fails on the base too", path->name);
			give_up();
		}
	}
	leave(EXIT_SUCCESS);
}

void
plan_patch(Agenda *agenda)
{
	const Options *options = agenda->options;
	Choice choice = choose_for_patch(options);
	const Questions *questions = &choice.questions;
	bool on_two_servers = has_type(questions, SECTION_SERVERS);

	agenda->result.patch = choice.about;
	if (options->tool.is_try_out)
		try_paths_out(agenda, &choice.to_scan);
	if (options->counts_only)
	{
		take_over_counts(agenda, questions);
		return;
	}
	if (has_type(questions, SECTION_COMPARE))
	{
		agenda->result.layouts = LOCK_LAYOUTS;
		agenda->result.layout_seed = (double) layout_seed(options);
		meet_one_server(agenda);
	}
	if (on_two_servers || has_type(questions, SECTION_PGBENCH))
		meet_two_servers(agenda, on_two_servers);
	for_each(question, questions)
		add_question(agenda, question);
	agenda->time_budget = time_budget_for(options, questions);
	add_pgbench_control(agenda);
}

void
plan_counts(Agenda *agenda)
{
	Choice choice = choose_for_counts(agenda->options);

	take_over_counts(agenda, &choice.questions);
}
