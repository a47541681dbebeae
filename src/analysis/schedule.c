/*
 * schedule.c
 *	  How measuring time is cut into rounds and slices, and which worker counts
 *	  are tried.  None of it depends on which side looks faster.
 */
#include "c.h"

#include "analysis/schedule.h"
#include "platform/random.h"

/* Fewer rounds cost much precision; more gain little and cost start-ups. */
#define FEWEST_ROUNDS 6
#define MOST_ROUNDS 24

/* A side's share of a round should outlast the start-up of its workers. */
#define ROUND_NS_PER_WORKER (3 * NANOS_PER_MS)

/* Keeps a round's plan small however long the run; slices grow instead. */
#define MOST_TURNS 64

#define LONGEST_SETTLE_NS NANOS_PER_SEC

static int64
clamp(int64 value, int64 least, int64 most)
{
	return Min(Max(value, least), most);
}

/*
 * "side_ns" is each side's measuring time, at least SHORTEST_SLICE_NS for each
 * round or for two.  "rounds" is 0 to have it chosen.
 */
Schedule
plan_schedule(int64 side_ns, int64 wanted_slice_ns, int workers, int rounds)
{
	Schedule schedule = {.rounds = rounds};
	int64 round_ns;

	if (rounds == 0)
	{
		int64 roomy_rounds =
			side_ns / Max(wanted_slice_ns, Max(4 * USUAL_SLICE_NS, workers * ROUND_NS_PER_WORKER));

		schedule.rounds =
			(int) Min(clamp(roomy_rounds, FEWEST_ROUNDS, MOST_ROUNDS), side_ns / SHORTEST_SLICE_NS);
	}
	round_ns = side_ns / schedule.rounds;
	schedule.turns = (int) clamp(round_ns / wanted_slice_ns, 1, MOST_TURNS);
	schedule.slice_ns = round_ns / schedule.turns;

	/* Sleepers and their back-off take a while to build up, if there are any. */
	if (wanted_slice_ns > USUAL_SLICE_NS)
		schedule.settle_ns = Min(schedule.slice_ns / 3, LONGEST_SETTLE_NS);
	else
		schedule.settle_ns = Min(schedule.slice_ns, USUAL_SLICE_NS) / 8;

	/*
	 * Long slices warm up as they settle.  A brief turn would have no sleepers
	 * yet, and drive spins_per_delay so high that it takes seconds to come down.
	 */
	schedule.warm_up = wanted_slice_ns <= USUAL_SLICE_NS;
	return schedule;
}

void
shuffle_sides(int *order, int sides, uint64 *random)
{
	for (int i = 0; i < sides; i++)
	{
		int place = (int) random_below(random, i + 1);

		order[i] = i;
		order[i] = order[place];
		order[place] = i;
	}
}

/* Powers of two below the CPUs, one less, the CPUs and twice; cut at "most". */
int
default_worker_counts(int cpus, int most, int counts[MAX_DEFAULT_COUNTS])
{
	int found = 0;

	for (int workers = 1; workers <= Min(2 * cpus, most); workers++)
	{
		bool power_of_two = (workers & (workers - 1)) == 0;

		if ((power_of_two && workers < cpus) || workers == cpus - 1 || workers == cpus ||
			workers == Min(2 * cpus, most))
			counts[found++] = workers;
	}
	return found;
}
