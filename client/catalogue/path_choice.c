/*
 * path_choice.c
 *	  Picks the paths in which a patch weighs most, from a quick trace of all on every side.
 *
 * A path's weight is the sum of the relative changes in its counts, and a little for the
 * share of its instructions that lie in changed functions.  So a patch to a constant or a
 * struct, which changes many functions a little, gets the paths whose traces differ.
 *
 * First come the paths that it takes to run every changed function, and then the heaviest.
 * Steps in turn never wait, so a change to code that runs only in a wait leaves no trace.  It
 * gets the paths that name its source file, as does any change if there is no tracer.
 */
#include "postgres_fe.h"

#include <math.h>

#include "catalogue/choice.h"
#include "support/text_file.h"

/* Each has two rows.  There may be two more where it takes them to run every changed function. */
#define MOST_PATHS 4
#define MOST_NEEDED_PATHS 6

#define WEIGHT_OF_CODE 0.1

/* A path that is so much lighter than the heaviest would only dilute the change. */
#define LEAST_WEIGHT 0.05

/* A path serves for a function if that has this much of the share that it has in any path. */
#define SERVES_WELL (1.0 / 3)

/* Parts of the names of functions that size or set up shared memory, or run only when processes meet. */
static const char *const untraceable[] = {"shmem",	  "init",  "size",	"startup", "create",
										  "wait",	  "sleep", "wake",	"queue",   "group",
										  "deadlock", "spin",  "delay", "backoff", "conflict"};

typedef struct Candidate
{
	const char *name;
	const char *source_files;
	Shares changed_code; /* the share of its instructions that each changed function has */
	double weight;
} Candidate;

typedef LIST_OF(Candidate) Candidates;

static double
relative_changes(const Figures *base, const Figures *patched)
{
	double sum = 0;

	for_each_count(count)
		if (count_differs(base, patched, count))
			sum += fabs(figure_value(patched, count) - figure_value(base, count)) /
				fmax(figure_value(patched, count), figure_value(base, count));
	return sum;
}

static Candidate
weigh(const ToolFacts *facts, const Symbols *changed, const Question *path)
{
	const char *name = path->sides.items[0];
	const Trace *base = find_trace(facts, true, 0, name, false);
	Candidate candidate = {path->name, ""};

	for_each(offer, &facts->offers)
		if (strcmp(offer->name, name) == 0)
			candidate.source_files = offer->source_files;
	for (int side = 1; base != NULL && side <= facts->versions.count; side++)
	{
		const Trace *trace = find_trace(facts, true, side, name, false);
		double in_changed_code = 0;

		if (trace == NULL)
			continue;
		for_each(symbol, changed)
		{
			double share =
				share_of(&trace->changed_code, symbol->name) / trace->figures.instructions;

			if (share > 0 && share_of(&candidate.changed_code, symbol->name) == 0)
				add_share(&candidate.changed_code, symbol->name, share);
			in_changed_code += share;
		}
		candidate.weight = fmax(candidate.weight,
								WEIGHT_OF_CODE * fmin(in_changed_code, 1) +
									relative_changes(&base->figures, &trace->figures));
	}
	return candidate;
}

static int
heaviest_first(const void *left, const void *right)
{
	const Candidate *one = left;
	const Candidate *other = right;

	if (one->weight == other->weight)
		return strcmp(one->name, other->name);
	return one->weight < other->weight ? 1 : -1;
}

static double
largest_share(const Candidates *candidates, const char *function)
{
	double largest = 0;

	for_each(candidate, candidates)
		largest = fmax(largest, share_of(&candidate->changed_code, function));
	return largest;
}

/* The functions that it serves for, and that are not covered yet. */
static Words
would_cover(const Candidates *all, const Candidate *candidate, const Words *covered)
{
	Words functions = {0};

	for_each(function, &candidate->changed_code)
		if (function->amount >= SERVES_WELL * largest_share(all, function->name) &&
			find_word(covered, function->name) < 0)
			(void) list_add(&functions, function->name);
	return functions;
}

/* Takes whichever covers most, again and again. */
static Words
needed_to_run_all(const Candidates *candidates)
{
	Words needed = {0};
	Words covered = {0};

	for (;;)
	{
		const Candidate *best = NULL;
		Words most = {0};

		for_each(candidate, candidates)
		{
			Words more = would_cover(candidates, candidate, &covered);

			if (more.count > most.count)
			{
				best = candidate;
				most = more;
			}
		}
		if (best == NULL)
			return needed;
		(void) list_add(&needed, best->name);
		list_append(&covered, &most);
	}
}

static bool
leaves_no_trace(const Symbol *symbol)
{
	char *name = pg_strdup(symbol->name);

	for (char *c = name; *c != '\0'; c++)
		*c = (char) tolower((unsigned char) *c);
	for (size_t i = 0; i < lengthof(untraceable); i++)
		if (strstr(name, untraceable[i]) != NULL)
			return true;
	return !symbol->is_function;
}

static Words
by_source_file(const ToolFacts *facts, const Symbols *changed, const Candidates *candidates)
{
	Words paths = {0};

	for_each(symbol, changed)
		if (largest_share(candidates, symbol->name) == 0 &&
			(facts->why_no_traces != NULL || leaves_no_trace(symbol)))
			for_each(candidate, candidates)
				if (lists_word(candidate->source_files, symbol->file))
					intern_word(&paths, candidate->name);
	return paths;
}

static Words
functions_not_run(const ToolFacts *facts, const Symbols *changed, const Candidates *candidates,
				  const Words *chosen, const Questions *fixed)
{
	Candidates measured = {0};
	Words functions = {0};

	for_each(candidate, candidates)
		if (find_word(chosen, candidate->name) >= 0)
			(void) list_add(&measured, *candidate);
	for_each(path, fixed)
		(void) list_add(&measured, weigh(facts, changed, path));
	for_each(symbol, changed)
		if (symbol->is_function && largest_share(&measured, symbol->name) == 0)
			intern_word(&functions, symbol->name);
	return functions;
}

/* "fixed" are the paths that are measured in any case. */
PathChoice
choose_paths(const ToolFacts *facts, const Symbols *changed, const Questions *paths,
			 const Questions *fixed)
{
	Candidates candidates = {0};
	PathChoice choice = {0};
	Words untraced;
	Words ranked;
	int room;

	for_each(path, paths)
		(void) list_add(&candidates, weigh(facts, changed, path));
	list_sort(&candidates, heaviest_first);
	untraced = by_source_file(facts, changed, &candidates);
	ranked = needed_to_run_all(&candidates);
	room = Max(MOST_PATHS, Min(ranked.count, MOST_NEEDED_PATHS));

	for (int i = 0; i < Min(untraced.count, 2); i++)
		intern_word(&ranked, untraced.items[i]);
	for_each(candidate, &candidates)
		if (candidate->weight > 0 && candidate->weight >= LEAST_WEIGHT * candidates.items[0].weight)
			intern_word(&ranked, candidate->name);
	for_each(name, &untraced)
		intern_word(&ranked, *name);
	for_each(name, &ranked)
	{
		Words *list = choice.chosen.count < room ? &choice.chosen : &choice.left_out;

		(void) list_add(list, *name);
	}
	for_each(candidate, &candidates)
		if (candidate->weight > 0 && find_word(&ranked, candidate->name) < 0)
			(void) list_add(&choice.left_out, candidate->name);
	choice.not_run = functions_not_run(facts, changed, &candidates, &choice.chosen, fixed);
	return choice;
}
