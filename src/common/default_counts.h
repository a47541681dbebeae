/*
 * default_counts.h
 *	  The numbers of workers to try where the user names none.
 */
#ifndef COMMON_DEFAULT_COUNTS_H
#define COMMON_DEFAULT_COUNTS_H

#define MAX_DEFAULT_COUNTS 20

/* Of the CPUs that may be used.  A curve bends at these counts; -1 is unknown. */
typedef struct Landmarks
{
	int cpus;
	int cores;
	int cpus_in_a_socket;
	int cores_in_a_socket;
} Landmarks;

/* Powers of two below the CPUs, the landmarks, a CPU less, and twice the CPUs; cut at "most". */
static inline int
default_worker_counts(Landmarks marks, int most, int counts[MAX_DEFAULT_COUNTS])
{
	int last = Min(2 * marks.cpus, most);
	int found = 0;

	for (int workers = 1; workers <= last; workers++)
	{
		bool power_of_two = (workers & (workers - 1)) == 0;
		bool landmark = workers == marks.cores || workers == marks.cpus_in_a_socket ||
			workers == marks.cores_in_a_socket;

		if (((power_of_two || landmark) && workers < marks.cpus) || workers == marks.cpus - 1 ||
			workers == marks.cpus || workers == last)
			counts[found++] = workers;
	}
	return found;
}

#endif /* COMMON_DEFAULT_COUNTS_H */
