/*
 * schedule.c
 *	  How a row's measuring time is cut into rounds and slices.  None of it
 *	  depends on which side looks faster.
 */
#include "common/base.h"

#include "common/random.h"
#include "common/schedule.h"

/* Down to this many, rounds are given up before slices are shortened. */
#define FEWEST_ROUNDS 6

#define USUAL_TURNS 5
#define LONGEST_SETTLE_NS NANOS_PER_SEC
#define WARM_UP_NS(schedule) (Min((schedule)->turns * (schedule)->slice_ns, USUAL_SLICE_NS) / 2)

/*
 * A side's share of a round is at least so many times as long as the round's start-up.
 * Quick slices leave so little noise within a round that most of it is between rounds,
 * whose processes and memory differ.  Then many short rounds are worth their start-ups.
 */
#define ROUND_TO_START_UP_RATIO(quick) ((quick) ? 0.5 : 3)

/* A side's share of a round that meets its needs, and is worth the start-up. */
int64
roomy_round_ns(const Needs *needs, int64 start_up_ns)
{
	bool quick = needs->wanted_slice_ns > 0 && needs->wanted_slice_ns < USUAL_SLICE_NS;
	int64 round_ns = (int64) (ROUND_TO_START_UP_RATIO(quick) * (double) start_up_ns);

	round_ns = Max(round_ns, USUAL_TURNS * USUAL_SLICE_NS);
	round_ns = Max(round_ns, Max(needs->wanted_slice_ns, needs->wanted_round_ns));
	return Max(round_ns, needs->least_sample_ns);
}

static int
choose_rounds(int64 side_ns, const Needs *needs, int64 start_up_ns)
{
	int64 rounds =
		clamp(side_ns / roomy_round_ns(needs, start_up_ns), ENOUGH_ROUNDS, MOST_CHOSEN_ROUNDS);

	rounds = Min(rounds, Max(side_ns / Max(needs->wanted_slice_ns, USUAL_SLICE_NS), FEWEST_ROUNDS));
	return (int) clamp(side_ns / Max(needs->least_slice_ns, SHORTEST_SLICE_NS), 2, rounds);
}

/*
 * "side_ns" is each side's measuring time, at least SHORTEST_SLICE_NS for each
 * round or for two.  "rounds" is 0 to have it chosen.
 */
Schedule
plan_schedule(int64 side_ns, const Needs *needs, int64 start_up_ns, int rounds)
{
	int64 wanted_ns = needs->wanted_slice_ns > 0 ? needs->wanted_slice_ns : USUAL_SLICE_NS;
	Schedule schedule = {.rounds = rounds ? rounds : choose_rounds(side_ns, needs, start_up_ns)};
	int64 round_ns = side_ns / schedule.rounds;

	Assert(round_ns >= SHORTEST_SLICE_NS);
	schedule.turns = (int) clamp(round_ns / wanted_ns, 1, MOST_TURNS);
	schedule.slice_ns = round_ns / schedule.turns;

	/*
	 * A side that wants long slices has sleepers or queues, which take a while
	 * to build up.  It also warms up as it settles.  A brief turn would have no
	 * sleepers yet, and drive spins_per_delay so high that it takes seconds to
	 * come down.  A quick slice ends as the next begins, with every worker
	 * awake, so it has nothing to settle.
	 */
	schedule.warm_up = wanted_ns <= USUAL_SLICE_NS;
	schedule.quick = wanted_ns < USUAL_SLICE_NS;
	if (schedule.warm_up && !schedule.quick)
		schedule.settle_ns = Min(schedule.slice_ns, USUAL_SLICE_NS) / 8;
	else if (!schedule.quick)
		schedule.settle_ns = Min(Min(schedule.slice_ns, 2 * wanted_ns) / 3,
								 Max(LONGEST_SETTLE_NS, needs->least_slice_ns / 3));
	return schedule;
}

/* One slice for each side, as for a single run or a trial. */
Schedule
unbroken_schedule(int64 side_ns)
{
	return (Schedule){.rounds = 1,
					  .turns = 1,
					  .slice_ns = side_ns,
					  .settle_ns = Min(side_ns / 10, 200 * NANOS_PER_MS)};
}

/* Without start-up, and without the time that it takes to change sides. */
int64
round_length_ns(const Schedule *schedule, int sides)
{
	return sides *
		(schedule->turns * (schedule->settle_ns + schedule->slice_ns) +
		 (schedule->warm_up ? WARM_UP_NS(schedule) : 0));
}

/*
 * Fills in one round's slices, and returns their number.  Every turn has each
 * side once in a fresh random order, so that no rhythm of the machine can
 * favour one of them.
 */
int
draw_slices(Slice *slices, int sides, const Schedule *schedule, uint64 *random)
{
	int count = 0;

	for (int turn = schedule->warm_up ? -1 : 0; turn < schedule->turns; turn++, count += sides)
	{
		for (int side = 0; side < sides; side++)
		{
			Slice *place = &slices[count + random_below(random, side + 1)];

			if (place != &slices[count + side])
				slices[count + side] = *place;
			*place = turn < 0
				? (Slice){side, 0, WARM_UP_NS(schedule), true, schedule->quick}
				: (Slice){side, schedule->settle_ns, schedule->slice_ns, false, schedule->quick};
		}
	}
	return count;
}
