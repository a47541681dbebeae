/*
 * survey.c
 *	  The agendas of the survey of locks, and of that of the server's paths.
 */
#include "postgres_fe.h"

#include "catalogue/sql_file.h"
#include "experiment/agenda.h"
#include "sides/server_facts.h"
#include "support/errors.h"

/* A question about a delay or a socket that this machine lacks is left out. */
static bool
can_be_put(const Agenda *agenda, const Words *available, const Question *question)
{
	if ((question->levels == ONE_SOCKET && agenda->cores_in_a_socket < 2) ||
		(question->levels == ONE_CACHE && agenda->cores_in_a_cache < 2))
		return false;
	return find_word(available, question->sides.items[0]) >= 0 &&
		find_word(available, question->sides.items[1]) >= 0;
}

void
plan_survey(Agenda *agenda)
{
	Words available = available_locks(agenda->server);
	bool can_pin = strcmp(agenda->tight_pin, "none") != 0;

	agenda->cores_in_a_socket = cores_in_first_of_several(agenda->server, "socket", "true");
	agenda->cores_in_a_cache = cores_in_first_of_several(agenda->server, "cache", "socket");
	for (const Question *question = survey_questions; question->title; question++)
		if (can_be_put(agenda, &available, question))
			add_question(agenda, question);
	if (can_pin && !agenda->options->dry_run &&
		agenda->workers.values[agenda->workers.length - 1] > 1)
		agenda->result.line_latency = read_line_latency(agenda->server);
}

/* Each path has rows of its own, so that one does not evict another's pages or fill its queues. */
void
plan_paths(Agenda *agenda)
{
	Words names = agenda->options->operands;
	Facts available = available_paths(agenda->server, names.count == 0);

	for (int i = 0; agenda->options->operands.count == 0 && i < available.count; i++)
		(void) list_add(&names, available.items[i].name);
	for_each(name, &names)
	{
		Questions paths = questions_for_operand(agenda->options, *name);

		for_each(path, &paths)
		{
			path->name = names_sql_file(*name) ? path->name : NULL;
			path->title = "Throughput by workers";
			path->stands_for = path->stands_for ? path->stands_for : find_fact(&available, *name);
			path->type = SECTION_SWEEP;
			path->levels = EVERY_LEVEL;
			add_question(agenda, path);
		}
		if (paths.count == 0)
			fail("a C file must be built in; run tools/bench paths %s", *name);
	}
}
