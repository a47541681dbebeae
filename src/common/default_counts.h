/*
 * default_counts.h
 *	  The numbers of workers to try where the user names none.
 */
#ifndef COMMON_DEFAULT_COUNTS_H
#define COMMON_DEFAULT_COUNTS_H

#define MAX_DEFAULT_COUNTS 16

/* Powers of two below the CPUs, one less, the CPUs and twice; cut at "most". */
static inline int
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

#endif /* COMMON_DEFAULT_COUNTS_H */
