/*
 * watchdog.c
 *	  Lets starved workers through, and notices stopped ones.
 *
 * s_lock() PANICs the cluster after about two minutes of waiting, and an unfair
 * lock alone can get it there.  So the leader looks at each worker's slot from
 * time to time.  If one has been in the same wait for starvation_limit, the
 * others stand back: they leave the lock alone until it is through.
 *
 * A long wait alone is no error, as a crowded machine may take minutes to serve
 * every waiter once.  The run is stuck only if a worker has no pulse, or if none
 * of the waiters gets the lock.  worker/escape.c takes over if we are stopped.
 */
#include "postgres.h"

#include <signal.h>

#include "leader/watchdog.h"
#include "sql/settings.h"

#define USUAL_PERIOD_NS (100 * NANOS_PER_MS)
#define URGENT_PERIOD_NS (2 * NANOS_PER_MS)

/* This is time for the longest hold and stall, even on a CPU that all workers share. */
#define GRACE_NS(workers) (2 * NANOS_PER_SEC + 25 * NANOS_PER_MS * (workers))

/*
 * A nudge is a signal that ends a waiter's sleep, so that it tries the lock
 * again at once.  Each brings it one sleep nearer to the PANIC at 1,000.
 */
#define MOST_NUDGES 100

typedef struct Watched
{
	uint32 pulse;
	int64 pulse_seen_at;
	uint32 wait_number;
	int64 wait_seen_at;
	int64 nudged_at;
	int nudges; /* in this wait */
} Watched;

struct Watchdog
{
	Segment *segment;
	int64 limit_ns;
	int64 progress_seen_at; /* when some wait last began or ended */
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

/* The gaps grow, so that the nudges last for a long wait. */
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
report_stopped_worker(int worker, int64 silence_ns)
{
	ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE), errmsg("the run is stuck"),
			errdetail("Worker %d showed no sign of life for %.1f s.", worker + 1,
					  (double) silence_ns / NANOS_PER_SEC),
			errhint("It may have been stopped by a signal or a debugger."));
}

static void
note_changes(Watchdog *watchdog, int worker, int64 now)
{
	const WorkerSlot *slot = segment_slot(watchdog->segment, worker);
	Watched *watched = &watchdog->workers[worker];
	uint32 wait_number = slot->wait_number;
	uint32 pulse = slot->pulse;

	if (watched->wait_seen_at == 0 || wait_number != watched->wait_number)
	{
		*watched = (Watched){.wait_number = wait_number, .wait_seen_at = now};
		watchdog->progress_seen_at = now;
	}
	if (watched->pulse_seen_at == 0 || pulse != watched->pulse)
	{
		watched->pulse = pulse;
		watched->pulse_seen_at = now;
	}
	if (now - watched->pulse_seen_at > watchdog->segment->patience_ns)
		report_stopped_worker(worker, now - watched->pulse_seen_at);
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
		bool let_through;

		note_changes(watchdog, worker, now);
		if (watched->wait_number % 2 == 0)
			continue;
		starved |= now - watched->wait_seen_at >= watchdog->limit_ns;
		let_through = now - watched->wait_seen_at >= watchdog->limit_ns || slot->interrupted;
		stand_back |= let_through;
		if (draining || (let_through && watchdog->standing_back))
			nudge(watched, slot->pid, now);
	}

	/* The extra second lets a stopped holder be named as the cause. */
	if (starved && now - watchdog->progress_seen_at > segment->patience_ns + NANOS_PER_SEC)
		ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE), errmsg("the run is stuck"),
				errdetail("No waiter got the lock for %.1f s, although the others stood back.",
						  (double) (now - watchdog->progress_seen_at) / NANOS_PER_SEC),
				errhint("The lock may have lost a release or a wake-up."));

	if (stand_back != watchdog->standing_back)
	{
		watchdog->standing_back = stand_back;
		window_stand_back(&segment->window, stand_back);
		if (!stand_back)
			segment_wake_workers(segment);
	}
	return starved;
}
