/*
 * pgbench_log.c
 *	  Levels the transactions that ended inside a side's measured stretches.
 *
 * pgbench's own rate cannot serve, as it includes the time for which we had
 * stopped it.  Each of its threads logs to a file of its own, a line for each
 * transaction: client, number, microseconds or a word for a failure, script,
 * and the end in seconds and microseconds.
 */
#include "postgres_fe.h"

#include <sys/stat.h>
#include <unistd.h>

#include "platform/clock.h"
#include "sides/pgbench.h"
#include "support/errors.h"

/*
 * How far the date is ahead of clock_ns().  pgbench takes the same difference
 * once, as it starts, and adds it to the monotonic times that it logs.
 */
int64
wall_clock_lead_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NANOS_PER_SEC + now.tv_nsec - clock_ns();
}

static Words
log_files(const Pgbench *pgbench)
{
	char **names = pgfnames(make_scratch_folder());
	size_t prefix_length = strlen(pgbench->log_prefix);
	Words files = {0};

	for (char **name = names; name != NULL && *name != NULL; name++)
	{
		char *path = psprintf("%s/%s", make_scratch_folder(), *name);

		if (strncmp(path, pgbench->log_prefix, prefix_length) == 0 && path[prefix_length] == '.')
			(void) list_add(&files, path);
	}
	if (names != NULL)
		pgfnames_cleanup(names);
	return files;
}

/* Returns -1 while there is no log. */
int64
logged_bytes(const Pgbench *pgbench)
{
	Words files = log_files(pgbench);
	int64 bytes = files.count > 0 ? 0 : -1;
	struct stat file;

	for_each(path, &files)
		bytes += stat(*path, &file) == 0 ? file.st_size : 0;
	return bytes;
}

/* Returns false for a line that is cut short.  A failure has a latency of -1. */
static bool
parse_line(const char *line, int64 *ended_at, int64 *latency_ns)
{
	int64 numbers[6];

	for (size_t i = 0; i < lengthof(numbers); i++)
	{
		size_t length = strcspn(line, " \n");

		if (length == 0 || line[length] == '\0')
			return false;
		numbers[i] = isdigit((unsigned char) *line) ? strtoll(line, NULL, 10) : -1;
		line += length + 1;
	}
	*ended_at = numbers[4] * NANOS_PER_SEC + numbers[5] * NANOS_PER_US;
	*latency_ns = numbers[2] >= 0 ? numbers[2] * NANOS_PER_US : -1;
	return true;
}

/* A thread logs in order of time.  Returns the number of whole lines. */
static int64
read_log(FILE *log, const Pgbench *pgbench, Measurement *measurement)
{
	const Stretch *stretch = pgbench->stretches.items;
	const Stretch *end = stretch + pgbench->stretches.count;
	int64 lines = 0;
	char line[256];
	int64 ended_at;
	int64 latency_ns;

	while (fgets(line, sizeof(line), log) && parse_line(line, &ended_at, &latency_ns))
	{
		lines++;
		ended_at -= pgbench->log_clock_lead_ns;
		while (stretch < end && ended_at >= stretch->to)
			stretch++;
		if (stretch == end || ended_at < stretch->from)
			continue;
		*(latency_ns < 0 ? &measurement->tally.failures : &measurement->tally.operations) += 1;
		if (latency_ns >= 0 && ended_at - latency_ns >= stretch->resumed_at)
			count_wait(measurement->waits, latency_ns, 1);
	}
	return lines;
}

/* Returns 0 if the label is absent: pgbench 14 has no line for failures. */
static int64
summary_count(const Pgbench *pgbench, const char *label)
{
	const char *found = strstr(pgbench->summary->data, label);

	return found != NULL ? strtoll(found + strlen(label), NULL, 10) : 0;
}

/* Removes the logs. */
bool
read_logs(const Pgbench *pgbench, Measurement *measurement)
{
	Words files = log_files(pgbench);
	int64 missing_lines = summary_count(pgbench, "\nnumber of transactions actually processed: ") +
		summary_count(pgbench, "\nnumber of failed transactions: ");

	for_each(path, &files)
	{
		FILE *log = fopen(*path, "r");

		if (log != NULL)
		{
			missing_lines -= read_log(log, pgbench, measurement);
			fclose(log);
		}
		unlink(*path);
	}
	for_each(stretch, &pgbench->stretches)
		measurement->tally.elapsed_ns += stretch->to - stretch->from;
	measurement->tally.slices = pgbench->stretches.count;

	/*
	 * If an answer is there at once, pgbench does not look at the clock again.  It logs
	 * a latency of 0, and adds the time to a later one.  Many of those spoil all percentiles.
	 */
	if (measurement->waits->buckets[0] > measurement->tally.operations / 20)
		memset(measurement->waits, 0, sizeof(WaitHistogram));

	/* pgbench logs a line for each transaction it counts, and does not notice a failed write. */
	if (missing_lines != 0)
		tell("error",
			 "pgbench's log in %s is cut short; the disk may be full, and TMPDIR chooses another",
			 make_scratch_folder());
	return missing_lines == 0;
}
