/*
 * watchdog.c
 *	  Keeps any worker from waiting until s_lock() calls the lock stuck.
 *
 * After 1,000 sleeps, about two minutes, s_lock() PANICs the cluster, and an
 * unfair lock alone can get it there.  The leader looks at each worker's slot
 * from time to time.  If one has been in the same wait for starvation_limit,
 * the others stand back until it is through.  If a worker shows no sign of
 * life even then, something is stopped and the run ends with an error.
 */
#include "postgres.h"

#include <signal.h>

#include "harness/settings.h"
#include "harness/watchdog.h"

#define USUAL_PERIOD_NS (100 * NANOS_PER_MS)
#define URGENT_PERIOD_NS (2 * NANOS_PER_MS)

/* For each worker ahead to have a turn of the longest hold and stall. */
#define GRACE_NS(workers) (2 * NANOS_PER_SEC + 25 * NANOS_PER_MS * (workers))

/* A signal ends a sleep early, but uses up one of those 1,000. */
#define MOST_NUDGES 100

typedef struct Watched
{
	uint32 wait_number;
	uint32 pulse;
	int64 unchanged_since;
	int64 nudged_at;
	int nudges;
} Watched;

struct Watchdog
{
	Segment *segment;
	int64 limit_ns;
	bool standing_back;
	Watched workers[FLEXIBLE_ARRAY_MEMBER];
};

Watchdog *
watchdog_create(Segment *segment)
{
	Watchdog *watchdog = palloc0(offsetof(Watchdog, workers) + segment->workers * sizeof(Watched));

	watchdog->segment = segment;
	watchdog->limit_ns = starvation_limit_ms * NANOS_PER_MS;
	segment->patience_ns = watchdog->limit_ns + GRACE_NS(segment->workers);
	return watchdog;
}

int64
watchdog_period_ns(const Watchdog *watchdog)
{
	if (watchdog->standing_back || window_phase(&watchdog->segment->window) == PHASE_DRAIN)
		return URGENT_PERIOD_NS;
	return Min(USUAL_PERIOD_NS, watchdog->limit_ns / 2);
}

static void
nudge(Watched *watched, pid_t pid, int64 now)
{
	if (pid == 0 || watched->nudges >= MOST_NUDGES ||
		now - watched->nudged_at < watched->nudges * URGENT_PERIOD_NS)
		return;
	watched->nudges++;
	watched->nudged_at = now;
	kill(pid, SIGUSR1);
}

void
report_stuck(int worker, bool waiting, int64 silence_ns)
{
	ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE), errmsg("the run is stuck"),
			waiting
				? errdetail("Worker %d waited %.1f s for the lock, although the others stood back.",
							worker + 1, (double) silence_ns / NANOS_PER_SEC)
				: errdetail("Worker %d showed no sign of life for %.1f s.", worker + 1,
							(double) silence_ns / NANOS_PER_SEC),
			errhint("A worker may have been stopped by a signal or a debugger."));
}

/* Returns true if a worker has starved. */
bool
watchdog_look(Watchdog *watchdog, int64 now)
{
	Segment *segment = watchdog->segment;
	bool draining = window_phase(&segment->window) == PHASE_DRAIN;
	bool starved = false;
	bool stand_back = false;

	for (int worker = 0; worker < segment->workers; worker++)
	{
		WorkerSlot *slot = segment_slot(segment, worker);
		Watched *watched = &watchdog->workers[worker];
		Watched seen = {
			.wait_number = slot->wait_number, .pulse = slot->pulse, .unchanged_since = now};
		bool waiting = seen.wait_number % 2 == 1;
		int64 silence_ns;

		if (watched->unchanged_since == 0 || seen.wait_number != watched->wait_number ||
			seen.pulse != watched->pulse)
			*watched = seen;
		silence_ns = now - watched->unchanged_since;
		if (silence_ns > segment->patience_ns)
			report_stuck(worker, waiting, silence_ns);

		if (waiting)
		{
			bool let_through = silence_ns >= watchdog->limit_ns || slot->interrupted;

			starved |= silence_ns >= watchdog->limit_ns;
			stand_back |= let_through;
			if (draining || (let_through && watchdog->standing_back))
				nudge(watched, slot->pid, now);
		}
		else if (silence_ns > NANOS_PER_SEC / 2)
			SetLatch(slot->latch); /* if it is merely idle, it will answer */
	}

	if (stand_back != watchdog->standing_back)
	{
		watchdog->standing_back = stand_back;
		window_stand_back(&segment->window, stand_back);
		if (!stand_back)
			segment_wake_workers(segment);
	}
	return starved;
}
