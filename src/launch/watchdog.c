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
 * every waiter once.  The run is stuck if a worker has no heartbeat, if none of the
 * waiters gets the lock, or if a worker never comes back from an operation although
 * it waits for no lock of ours.  launch/escape.c takes over if we are stopped.
 */
#include "postgres.h"

#include <signal.h>

#include "utils/wait_event.h"

#include "launch/watchdog.h"
#include "platform/settings.h"

#define USUAL_PERIOD_NS (100 * NANOS_PER_MS)
#define URGENT_PERIOD_NS (2 * NANOS_PER_MS)

/* This is time for the longest hold and stall, even on a CPU that all workers share. */
#define GRACE_NS(workers) (2 * NANOS_PER_SEC + 25 * NANOS_PER_MS * (workers))

/*
 * A signal ends a waiter's sleep, so that it tries the lock again at once.
 * Each brings it one sleep nearer to the PANIC at 1,000.
 */
#define MOST_WAKE_UPS 100

typedef struct Watched
{
	uint32 heartbeat;
	int64 heartbeat_seen_at;
	uint32 progress;
	int64 progress_seen_at;
	uint32 wait_number;
	int64 wait_seen_at;
	int64 woken_at;
	int wake_ups; /* in this wait */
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

/* The gaps grow, so that the signals last for a long wait. */
static void
wake_sleeper(Watched *watched, pid_t pid, int64 now)
{
	if (pid == 0 || watched->wake_ups >= MOST_WAKE_UPS ||
		now - watched->woken_at < watched->wake_ups * URGENT_PERIOD_NS)
		return;
	watched->wake_ups++;
	watched->woken_at = now;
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
report_caught_worker(int worker, const WorkerSlot *slot, int64 length_ns)
{
	uint32 event = *slot->wait_event;

	ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE), errmsg("the run is stuck"),
			errdetail("Worker %d has been in one operation for %.1f s, %s.", worker + 1,
					  (double) length_ns / NANOS_PER_SEC,
					  event == 0 ? "running"
								 : psprintf("waiting for %s:%s", pgstat_get_wait_event_type(event),
											pgstat_get_wait_event(event))),
			errhint("The server may loop for ever, or have lost a release or a wake-up. "
					"If the operation is only slow, raise " MODULE_NAME ".starvation_limit."));
}

static void
note_changes(Watchdog *watchdog, int worker, int64 now)
{
	const WorkerSlot *slot = segment_slot(watchdog->segment, worker);
	Watched *watched = &watchdog->workers[worker];
	uint32 wait_number = slot->wait_number;
	uint32 heartbeat = slot->heartbeat;
	uint32 progress = slot->progress;

	if (watched->wait_seen_at == 0 || wait_number != watched->wait_number)
	{
		*watched = (Watched){.wait_number = wait_number, .wait_seen_at = now};
		watchdog->progress_seen_at = now;
	}
	if (watched->heartbeat_seen_at == 0 || heartbeat != watched->heartbeat)
	{
		watched->heartbeat = heartbeat;
		watched->heartbeat_seen_at = now;
	}
	if (now - watched->heartbeat_seen_at > watchdog->segment->patience_ns)
		report_stopped_worker(worker, now - watched->heartbeat_seen_at);
	if (watched->progress_seen_at == 0 || progress != watched->progress || wait_number % 2 == 1)
	{
		watched->progress = progress;
		watched->progress_seen_at = now;
	}

	/* The extra time lets a stopped worker, whom this one may wait for, be named as the cause. */
	if (now - watched->progress_seen_at > watchdog->segment->patience_ns + NANOS_PER_SEC)
		report_caught_worker(worker, slot, now - watched->progress_seen_at);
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
			wake_sleeper(watched, slot->pid, now);
	}

	/* The extra second lets a stopped holder be named as the cause. */
	if (starved && now - watchdog->progress_seen_at > segment->patience_ns + NANOS_PER_SEC)
		ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE), errmsg("the run is stuck"),
				errdetail("No waiter got the lock for %.1f s, although the others stood back.",
						  (double) (now - watchdog->progress_seen_at) / NANOS_PER_SEC),
				errhint("The lock may have lost a release or a wake-up."));

	/* Those who stand back must report too, before the slice can end. */
	if (draining && watchdog->standing_back)
		segment_wake_workers(segment);
	if (stand_back != watchdog->standing_back)
	{
		watchdog->standing_back = stand_back;
		window_stand_back(&segment->window, stand_back);
		if (!stand_back)
			segment_wake_workers(segment);
	}
	return starved;
}
