/*
 * survey.c
 *	  The questions that the lock threads on pgsql-hackers have asked.
 */
#include "postgres_fe.h"

#include "commands.h"
#include "workload_options.h"

#define USUAL_DURATION 2.2

/* Which worker counts a question is put at, unless the user names them. */
#define ALONE 1
#define ALL_CPUS 2
#define CROWDED 4

typedef struct Question
{
	const char *text;
	const char *baseline;
	const char *candidate; /* a delay that this CPU lacks drops the question */
	const char *field; /* an assignment, or NULL */
	int counts;
} Question;

static const Question questions[] = {
	{"Control: do two copies of the server's lock read the same?", "s_lock", "twin", NULL,
	 ALONE | ALL_CPUS},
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
};

/* "usual" holds the default counts, of which the last is the most there can be. */
static Counts
counts_for(const Question *question, const Counts *usual, int cpus)
{
	int most = usual->values[usual->length - 1];
	int wanted[] = {1, Min(cpus, most), most};
	Counts counts = {0};

	for (size_t i = 0; i < lengthof(wanted); i++)
		if ((question->counts & 1 << i) &&
			(counts.length == 0 || counts.values[counts.length - 1] != wanted[i]))
			counts.values[counts.length++] = wanted[i];
	return counts;
}

Json *
measure_survey(Options *options)
{
	Session *session = open_session(options->dbname, options->prompt);
	const Json *available = require_json(
		session,
		"SELECT json_agg(name) FROM (SELECT lock_kind FROM spinlock_kinds() WHERE available "
		"UNION SELECT 'ttas/' || delay FROM spinlock_delays() WHERE available) locks(name)",
		0, NULL);
	int cpus = (int) strtol(json_text(read_environment(session), "usable_cpus"), NULL, 10);
	bool counts_given = options->counts.length > 0;
	bool few_slots = settle_worker_counts(session, &options->counts);
	Comparison comparisons[lengthof(questions)];
	int count = 0;

	try_lock(session, "s_lock", resolve_workload(session, options->workload));
	for (const Question *question = questions; question < questions + lengthof(questions);
		 question++)
	{
		Json *fields = overlay_fields(options->workload, NULL);

		if (!json_has_string(available, question->candidate))
			continue;
		if (question->field != NULL)
			set_field_by_assignment(fields, question->field);
		comparisons[count++] = (Comparison){
			.question = question->text,
			.baseline = question->baseline,
			.candidate = question->candidate,
			.workload = resolve_workload(session, fields),
			.counts = counts_given ? options->counts : counts_for(question, &options->counts, cpus),
		};
	}
	return run_comparisons(session, options, comparisons, count, USUAL_DURATION, few_slots);
}
