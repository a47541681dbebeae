/*
 * survey.c
 *	  The questions that the lock threads on pgsql-hackers have asked, and the
 *	  survey of the server's paths.
 */
#include "postgres_fe.h"

#include "experiment/agenda.h"
#include "sides/server_facts.h"

typedef struct Asked
{
	const char *title;
	const char *baseline;
	const char *candidate;
	const char *fields;
	int counts;
	bool control;
	const char *candidate_fields;
} Asked;

static const Asked questions[] = {
	{"Control: do two copies of the server's lock read the same?", "s_lock", "twin", NULL,
	 ALONE | ALL_CPUS, true},
	{"Does an unlocked test in the wait loop (TAS_SPIN) help?", "tas", "ttas", NULL,
	 ALL_CPUS | CROWDED},
	{"Should the first attempt have an unlocked test too?", "ttas", "ttas_always", NULL,
	 ALONE | ALL_CPUS},
	{"Should the number of unlocked tests be capped?", "ttas", "ttas_capped", NULL, ALL_CPUS},
	{"Does PAUSE help as the spin delay?", "ttas/none", "ttas/pause", NULL, ALL_CPUS},
	{"Does ISB help as the spin delay?", "ttas/none", "ttas/isb", NULL, ALL_CPUS},
	{"Is YIELD better than ISB?", "ttas/isb", "ttas/yield", NULL, ALL_CPUS},
	{"Is SB better than ISB?", "ttas/isb", "ttas/sb", NULL, ALL_CPUS},
	{"Does a low thread priority help as the spin delay?", "ttas/none", "ttas/hmt_low", NULL,
	 ALL_CPUS},
	{"Does CAS beat TAS?", "ttas", "cas", NULL, ALONE | ALL_CPUS},
	{"Does a masked add beat LWLock's CAS loop?", "rw_cas", "rw_mask_add", "shared_pct=90",
	 ALONE | ALL_CPUS},
	{"Does fetch-add beat it for shared locks?", "rw_cas", "rw_fetch_add", "shared_pct=90",
	 ALONE | ALL_CPUS},
	{"Does TAS_SPIN help when holders are preempted?", "tas", "ttas", "stall=yield", CROWDED},
	{"Does TAS_SPIN help when holders take page faults?", "tas", "ttas", "stall=fault", ALL_CPUS},
	{"Could C11 atomics replace s_lock.h?", "ttas", "c11", NULL, ALONE | ALL_CPUS},
	{"Would futex waits beat sleeping?", "s_lock", "futex", NULL, ALONE | CROWDED},
	{"What does it cost to share the lock between sockets?", "s_lock", "s_lock", "pin=by_socket",
	 ONE_SOCKET, .candidate_fields = "pin=across_sockets"},
	{"Does TAS_SPIN help within one socket?", "tas", "ttas", "pin=by_socket", ONE_SOCKET},
	{"Does TAS_SPIN help within one cache?", "tas", "ttas", "pin=by_cache", ONE_CACHE},
};

/* A question about a delay or a socket that this machine lacks is left out. */
static bool
can_be_put(const Agenda *agenda, const Words *available, const Asked *question)
{
	if ((question->counts == ONE_SOCKET && agenda->cores_in_a_socket < 2) ||
		(question->counts == ONE_CACHE && agenda->cores_in_a_cache < 2))
		return false;
	return find_word(available, question->baseline) >= 0 &&
		find_word(available, question->candidate) >= 0;
}

void
plan_survey(Agenda *agenda)
{
	Words available = available_locks(agenda->server);
	bool can_pin = strcmp(agenda->tight_pin, "none") != 0;

	agenda->cores_in_a_socket = cores_in_first_of_several(agenda->server, "socket", "true");
	agenda->cores_in_a_cache = cores_in_first_of_several(agenda->server, "cache", "socket");
	for (const Asked *question = questions; question < questions + lengthof(questions); question++)
		if (can_be_put(agenda, &available, question))
			add_question(agenda,
						 &(Question){{SECTION_COMPARE, question->title, question->control},
									 {2, (const char *[]){question->baseline, question->candidate}},
									 question->fields,
									 question->candidate_fields,
									 .counts = question->counts});
	if (can_pin && !agenda->options->dry_run &&
		agenda->workers.values[agenda->workers.length - 1] > 1)
		agenda->result.line_latency = read_line_latency(agenda->server);
}

/* Each path has rows of its own, so that one does not evict another's pages or fill its queues. */
void
plan_paths(Agenda *agenda)
{
	Words names = agenda->options->operands;
	Facts available;

	require_extension(agenda->server, "spinlock_paths", "1.2");
	available = available_paths(agenda->server, names.count == 0);
	for (int i = 0; agenda->options->operands.count == 0 && i < available.count; i++)
		(void) list_add(&names, available.items[i].name);
	for_each(name, &names)
	{
		Section heading = {SECTION_SWEEP, "Throughput by workers"};

		heading.stands_for = find_fact(&available, *name);
		if (*find_fact(&agenda->options->sql_files, *name) != '\0')
			heading.name = find_fact(&agenda->options->sql_files, *name);
		add_question(agenda, &(Question){heading, {1, name}, .default_fields = "think_ns=0"});
	}
}
