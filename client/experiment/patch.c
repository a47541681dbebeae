/*
 * patch.c
 *	  The rows for a patch.  tools/patch has chosen them and counted their
 *	  instructions, and hands both over in a plan file.  Here they become an agenda.
 */
#include "postgres_fe.h"

#include "common/names.h"
#include "experiment/agenda.h"
#include "platform/host.h"
#include "support/errors.h"

/* In the order of their bits in Question's "counts". */
static const char *const count_names[] = {"alone", "all_cpus", "crowded", NULL};

static const char *
unless_empty(const char *text)
{
	return text != NULL && *text != '\0' ? text : NULL;
}

static Section
heading_of(const PlannedQuestion *planned, SectionType type)
{
	return (Section){
		.type = type,
		.title = planned->title,
		.control = planned->control,
		.name = unless_empty(planned->name),
		.stands_for = unless_empty(planned->stands_for),
		.stress = planned->stress,
	};
}

/* Leaves the counts of a side alone if the plan has none for it. */
void
set_counts(ResultRow *row, const PlannedQuestion *planned, Pair pair)
{
	const int numbers[] = {pair.baseline, pair.candidate};

	for (int side = 0; side < 2 && planned != NULL && numbers[side] < planned->counted.count;
		 side++)
	{
		const PlannedCounts *counts = &planned->counted.items[numbers[side]];
		Figures *figures = &row->sides[side].figures;

		figures->instructions = counts->instructions;
		figures->atomics = counts->atomics;
		figures->instructions_spread = counts->instructions_spread;
		figures->atomics_spread = counts->atomics_spread;
	}
}

static void
add_host_fact(void *facts, const char *name, const char *value)
{
	(void) list_add((Facts *) facts, (Fact){name, value ? pg_strdup(value) : NULL});
}

/* The plan already has all the figures, so this makes the whole result, and meets no server. */
static void
take_over_counts(Agenda *agenda)
{
	Result *result = &agenda->result;

	describe_host(&(FactSink){add_host_fact, &result->environment});
	for_each(planned, &agenda->options->plan.questions)
	{
		int first = result->sections.count;

		add_sections(agenda, heading_of(planned, SECTION_COUNTS), planned->sides.count, planned);
		for (int candidate = 1; candidate < Max(planned->sides.count, 2); candidate++)
		{
			ResultRow *row =
				list_add(&result->sections.items[first + candidate - 1].rows, empty_row());

			row->workers = 1;
			row->sides[0].lock = planned->sides.items[0];
			row->sides[1].lock =
				candidate < planned->sides.count ? planned->sides.items[candidate] : NULL;
			set_counts(row, planned, (Pair){0, candidate});
		}
	}
	drop_empty_sections(result);
	result->complete = true;
}

/* Returns the usual seconds for each of its rows. */
static double
add_planned(Agenda *agenda, const PlannedQuestion *planned)
{
	Question question = {
		.heading = heading_of(planned, planned->two_servers ? SECTION_SERVERS : SECTION_COMPARE),
		.names = planned->sides,
		.default_fields = unless_empty(planned->fields),
		.planned = planned,
	};

	if (planned->sides.count == 0)
	{
		add_pgbench(agenda, question.heading, &planned->pgbench,
					unless_empty(planned->server_options));
		return USUAL_PGBENCH_DURATION;
	}
	for_each(name, &planned->workers)
		question.counts |= 1 << Max(find_name(*name, count_names), 0);
	add_question(agenda, &question);
	return planned->two_servers ? USUAL_SERVERS_DURATION : USUAL_COMPARE_DURATION;
}

static void
meet_servers(Agenda *agenda)
{
	bool in_one_server = false;
	bool on_two_servers = false;
	bool with_pgbench = false;

	for_each(planned, &agenda->options->plan.questions)
	{
		with_pgbench |= planned->sides.count == 0;
		on_two_servers |= planned->sides.count > 0 && planned->two_servers;
		in_one_server |= planned->sides.count > 0 && !planned->two_servers;
	}
	if (in_one_server)
		meet_one_server(agenda);
	if (on_two_servers || with_pgbench)
		meet_two_servers(agenda, on_two_servers);
}

void
plan_patch(Agenda *agenda)
{
	const Plan *plan = &agenda->options->plan;
	double seconds = 0;

	if (plan->questions.count == 0)
		fail_usage("there is nothing to measure; run tools/patch instead");
	if (plan->counts_only)
	{
		take_over_counts(agenda);
		return;
	}

	meet_servers(agenda);
	for_each(planned, &plan->questions)
	{
		int rows_before = agenda->tasks.count;
		double each = add_planned(agenda, planned);

		seconds += each * (agenda->tasks.count - rows_before);
	}

	/* This is a mean, and the planner shares the time out. */
	agenda->usual_duration = seconds / agenda->tasks.count;
	add_pgbench_control(agenda);
}
