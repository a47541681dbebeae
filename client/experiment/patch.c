/*
 * patch.c
 *	  The rows for a patch, which tools/patch has chosen and put into a plan.
 */
#include "postgres_fe.h"

#include "common/names.h"
#include "experiment/agenda.h"
#include "support/errors.h"

/* In the order of their bits in Question's "counts". */
static const char *const count_names[] = {"alone", "all_cpus", "crowded", NULL};

static const char *
unless_empty(const char *text)
{
	return text != NULL && *text != '\0' ? text : NULL;
}

/* Returns the usual seconds for each of its rows. */
static double
add_planned(Agenda *agenda, const PlannedQuestion *planned)
{
	Question question = {planned->title, planned->baseline, planned->candidate,
						 unless_empty(planned->fields), .control = planned->control};

	if (unless_empty(planned->baseline) == NULL)
	{
		add_pgbench(agenda, planned->title, &planned->pgbench,
					unless_empty(planned->server_options));
		return USUAL_PGBENCH_DURATION;
	}
	for_each(name, &planned->counts)
		question.counts |= 1 << Max(find_name(*name, count_names), 0);
	add_question(agenda, planned->two_servers ? SECTION_SERVERS : SECTION_COMPARE, &question);
	return planned->two_servers ? USUAL_SERVERS_DURATION : USUAL_COMPARE_DURATION;
}

void
plan_patch(Agenda *agenda)
{
	const Options *options = agenda->options;
	bool in_one_server = false;
	bool on_two_servers = false;
	bool with_pgbench = false;
	double seconds = 0;

	if (options->plan.questions.count == 0)
		fail_usage("there is nothing to measure; run tools/patch instead");
	for_each(planned, &options->plan.questions)
		*(!unless_empty(planned->baseline) ? &with_pgbench
			  : planned->two_servers	   ? &on_two_servers
										   : &in_one_server) = true;
	agenda->with_tails = true;
	if (in_one_server)
		meet_one_server(agenda);
	if (on_two_servers || with_pgbench)
		meet_two_servers(agenda, on_two_servers);

	for_each(planned, &options->plan.questions)
	{
		int rows_before = agenda->tasks.count;
		double each = add_planned(agenda, planned);

		seconds += each * (agenda->tasks.count - rows_before);
	}

	/* This is a mean, and the planner shares the time out. */
	agenda->usual_duration = seconds / agenda->tasks.count;
}
