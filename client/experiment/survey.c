/*
 * survey.c
 *	  The survey: the questions that the lock threads on pgsql-hackers have asked.
 */
#include "postgres_fe.h"

#include "experiment/agenda.h"
#include "sides/server_facts.h"

typedef struct Question
{
	const char *text;
	const char *baseline;
	const char *candidate;
	const char *levels; /* these three are as in a PlannedRow */
	const char *fields;
	const char *candidate_fields;
} Question;

/* The first is the control.  Rows in which workers sleep or share a CPU would take most of the time, and stay undecided. */
/* clang-format off */
static const Question questions[] = {
	{"Control: do two copies of the server's lock read the same?", "s_lock", "twin", "all_cpus"},
	{"Does an unlocked test in the wait loop (TAS_SPIN) help?", "tas", "ttas", "all_cpus"},
	{"Should the first attempt have an unlocked test too?", "ttas", "ttas_always", "alone all_cpus"},
	{"Should the number of unlocked tests be capped?", "ttas", "ttas_capped", "all_cpus"},
	{"Does PAUSE help as the spin delay?", "ttas/none", "ttas/pause", "all_cpus"},
	{"Does ISB help as the spin delay?", "ttas/none", "ttas/isb", "all_cpus"},
	{"Is YIELD better than ISB?", "ttas/isb", "ttas/yield", "all_cpus"},
	{"Is SB better than ISB?", "ttas/isb", "ttas/sb", "all_cpus"},
	{"Does a low thread priority help as the spin delay?", "ttas/none", "ttas/hmt_low", "all_cpus"},
	{"Does CAS beat TAS?", "ttas", "cas", "all_cpus"},
	{"Does a masked add beat LWLock's CAS loop?", "rw_cas", "rw_mask_add", "all_cpus", "shared_pct=90"},
	{"Does fetch-add beat it for shared locks?", "rw_cas", "rw_fetch_add", "all_cpus", "shared_pct=90"},
	{"Could C11 atomics replace s_lock.h?", "ttas", "c11", "all_cpus"},
	{"What does it cost to share the lock between sockets?", "s_lock", "s_lock", "one_socket", "pin=by_socket", "pin=across_sockets"},
	{"Does TAS_SPIN help within one socket?", "tas", "ttas", "one_socket", "pin=by_socket"},
	{"Does TAS_SPIN help within one cache?", "tas", "ttas", "one_cache", "pin=by_cache"},
};
/* clang-format on */

/* A question about a delay or a socket that this machine lacks is left out. */
static bool
can_be_put(const Agenda *agenda, const Words *available, const Question *question)
{
	if ((lists_word(question->levels, "one_socket") && agenda->cores_in_a_socket < 2) ||
		(lists_word(question->levels, "one_cache") && agenda->cores_in_a_cache < 2))
		return false;
	return find_word(available, question->baseline) >= 0 &&
		find_word(available, question->candidate) >= 0;
}

void
plan_survey(Agenda *agenda)
{
	Words available = available_locks(agenda->session);
	bool can_pin = strcmp(agenda->tight_pin, "none") != 0;

	agenda->cores_in_a_socket = cores_in_first_of_several(agenda->session, "socket", "true");
	agenda->cores_in_a_cache = cores_in_first_of_several(agenda->session, "cache", "socket");
	for (const Question *question = questions; question < questions + lengthof(questions);
		 question++)
	{
		PlannedRow row =
			row_with_sides((Section){SECTION_COMPARE, question->text, question == questions}, 2,
						   (PlannedSide[]){{question->baseline}, {question->candidate}});

		row.levels = question->levels;
		row.fields = question->fields;
		row.candidate_fields = question->candidate_fields;
		if (can_be_put(agenda, &available, question))
			add_row(agenda, &row);
	}
	if (can_pin && !agenda->options->dry_run &&
		agenda->workers.values[agenda->workers.length - 1] > 1)
		agenda->result.line_latency = read_line_latency(agenda->session);
}
