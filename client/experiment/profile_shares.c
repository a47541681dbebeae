/*
 * profile_shares.c
 *	  From the passes of a profile to each symbol's share, and an interval for
 *	  the difference between two sides.
 *
 * A share moves by several points from one server process to the next, with no
 * change to the function.  So each pass is a sample, as a round is for a rate.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/student.h"
#include "experiment/agenda.h"

#define MOST_SHARES_KEPT 20

static int
largest_first(const void *left, const void *right)
{
	double a = ((const Share *) left)->amount;
	double b = ((const Share *) right)->amount;

	return (a < b) - (a > b);
}

/* The favoured symbols that were seen at all, and then the largest. */
static Shares
symbols_to_keep(const Passes *baseline, const Passes *candidate, int passes, const Words *favoured)
{
	Shares totals = {0};

	for (int pass = 0; pass < passes; pass++)
	{
		for_each(share, &baseline->items[pass])
			add_share(&totals, share->name, share->amount);
		for_each(share, &candidate->items[pass])
			add_share(&totals, share->name, share->amount);
	}
	for_each(total, &totals)
		if (find_word(favoured, total->name) >= 0)
			total->amount += 200.0 * passes;
	list_sort(&totals, largest_first);
	totals.count = Min(totals.count, MOST_SHARES_KEPT);
	return totals;
}

/* The margins of all the symbols that are kept hold together. */
void
summarize_profile(const Passes *baseline, const Passes *candidate, const Words *favoured,
				  double confidence, Shares *means[2], Shares *margins)
{
	int passes = Min(baseline->count, candidate->count);
	Shares kept = symbols_to_keep(baseline, candidate, passes, favoured);

	for (int i = 0; i < kept.count && passes > 1; i++)
	{
		const char *name = kept.items[i].name;
		Moments before = {0};
		Moments differences = {0};
		double margin;

		for (int pass = 0; pass < passes; pass++)
		{
			double share = share_of(&baseline->items[pass], name);

			add_sample(&before, share);
			add_sample(&differences, share_of(&candidate->items[pass], name) - share);
		}
		margin = student_t(confidence_per_row(confidence, kept.count), passes - 1) *
			standard_deviation(&differences) / sqrt(passes);
		add_share(means[0], name, rint(100 * before.mean) / 100);
		add_share(means[1], name, fabs(rint(100 * (before.mean + differences.mean)) / 100));
		add_share(margins, name, ceil(100 * margin) / 100);
	}
}
