/*
 * launcher.c
 *	  Starting a run's workers, and seeing every one of them gone.
 *
 * The leader cleans up in every case: after its own error or termination,
 * after a worker's, and when the postmaster dies.  It does not return or exit
 * while a worker that can be ended is left, so their slots are free for the
 * next call.
 */
#include "postgres.h"

#include <dlfcn.h>
#include <signal.h>

#include "miscadmin.h"
#include "storage/pmsignal.h"
#include "storage/proc.h"

#include "compat.h"
#include "launch/launcher.h"
#include "launch/watchdog.h"
#include "locks/server_spins.h"
#include "platform/settings.h"

/* The postmaster frees a slot a little after its worker has stopped. */
#define SLOT_PATIENCE_NS (250 * NANOS_PER_MS)

#define CLEANER_PATIENCE_NS (5 * NANOS_PER_SEC)

/* How long an exit waits without any worker leaving; only a stopped one stays. */
#define EXIT_PATIENCE_NS(workers) (NANOS_PER_SEC + 5 * NANOS_PER_MS * (workers))

/*
 * A signal ends a waiter's sleep early.  But s_lock() PANICs after 1,000 sleeps,
 * however short, so we send few.
 */
#define MOST_ABORT_SIGNALS 100
#define TURNS_PER_ABORT_SIGNAL 32

/*
 * The file that we ourselves were loaded from, if its name fits: workers do
 * not see a session's dynamic_library_path.
 */
static const char *
library_name(void)
{
	Dl_info library;

	if (dladdr(&starvation_limit_ms, &library) != 0 && is_absolute_path(library.dli_fname) &&
		strlen(library.dli_fname) < sizeof(((BackgroundWorker *) NULL)->bgw_library_name))
		return library.dli_fname;
	return MODULE_NAME;
}

void
leader_nap(int64 nanoseconds)
{
	static uint32 workers_event = 0;

	if (workers_event == 0)
		workers_event = named_wait_event("SpinlockContentionWorkers");
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
					 (long) Max(nanoseconds / NANOS_PER_MS, 1), workers_event);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

static BackgroundWorker
worker_to_run(const char *function, Datum argument)
{
	BackgroundWorker worker = {0};

	strlcpy(worker.bgw_type, MODULE_NAME, sizeof(worker.bgw_type));
	strlcpy(worker.bgw_name, function, sizeof(worker.bgw_name));
	strlcpy(worker.bgw_library_name, library_name(), sizeof(worker.bgw_library_name));
	strlcpy(worker.bgw_function_name, function, sizeof(worker.bgw_function_name));
	worker.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
	worker.bgw_start_time = BgWorkerStart_ConsistentState;
	worker.bgw_restart_time = BGW_NEVER_RESTART;
	worker.bgw_main_arg = argument;
	worker.bgw_notify_pid = MyProcPid;
	return worker;
}

/* Launches as many as there are slots for, up to the number wanted. */
void
launch_workers(Workers *workers, const char *main_function)
{
	BackgroundWorker worker =
		worker_to_run(main_function, UInt32GetDatum(dsm_segment_handle(workers->mapping)));
	int64 give_up_at = 0;

	pg_atomic_write_u64(&workers->segment->leader_seen_at, clock_ns());
	while (workers->launched < workers->segment->workers)
	{
		CHECK_FOR_INTERRUPTS();
		snprintf(worker.bgw_name, sizeof(worker.bgw_name), MODULE_NAME " worker %d for PID %d",
				 workers->launched + 1, MyProcPid);
		memcpy(worker.bgw_extra, &workers->launched, sizeof(workers->launched));
		if (RegisterDynamicBackgroundWorker(&worker, &workers->handles[workers->launched]))
		{
			workers->launched++;
			continue;
		}
		if (give_up_at == 0)
			give_up_at = clock_ns() + SLOT_PATIENCE_NS;
		if (clock_ns() > give_up_at)
			return;
		leader_nap(2 * NANOS_PER_MS);
	}
}

void
report_too_few_slots(int wanted, int got)
{
	ereport(ERROR, errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
			errmsg("could start only %d of %d background workers", got, wanted),
			errhint("Run ALTER SYSTEM SET max_worker_processes = %d and restart the server.",
					max_worker_processes + wanted - got));
}

void
require_all_launched(const Workers *workers)
{
	if (workers->launched < workers->segment->workers)
		report_too_few_slots(workers->segment->workers, workers->launched);
}

static bool
has_attached(Workers *workers, int worker)
{
	return segment_slot(workers->segment, worker)->attached;
}

static bool
has_stopped(Workers *workers, int worker)
{
	pid_t pid;

	return GetBackgroundWorkerPid(workers->handles[worker], &pid) == BGWH_STOPPED;
}

/*
 * None of our code ran in this worker, so it could leave no error.  Most
 * likely it could not load us; we get its error by trying the same.
 */
static void
report_failed_start(int worker)
{
	const char *library = library_name();

	if (is_absolute_path(library))
	{
		/* Another spelling, or dlopen() would answer from memory. */
		void *handle = dlopen(psprintf("/.%s", library), RTLD_NOW | RTLD_LOCAL);

		if (handle == NULL)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
					errmsg("worker %d could not load library \"%s\": %s", worker + 1, library,
						   dlerror()));
		dlclose(handle);
	}
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("worker %d exited before it joined the run", worker + 1),
			errhint("The server log has its error."));
}

static void
raise_failure(const WorkerFailure *failure)
{
	/* A wrong result is nothing that the worker who noticed it has done. */
	bool is_workers_own = failure->sqlstate != ERRCODE_DATA_CORRUPTED;

	ereport(ERROR, errcode(failure->sqlstate),
			errmsg("%s%s",
				   is_workers_own ? psprintf("worker %d failed: ", failure->worker + 1) : "",
				   failure->message),
			*failure->detail != '\0' ? errdetail("%s", failure->detail) : 0,
			*failure->hint != '\0' ? errhint("%s", failure->hint) : 0);
}

/* Raises a worker's error as our own, and shows the workers that we are alive. */
void
check_workers(Workers *workers)
{
	WorkerFailure *failure = &workers->segment->failure;
	int64 now = clock_ns();
	int64 absence = now - (int64) pg_atomic_exchange_u64(&workers->segment->leader_seen_at, now);

	if (absence > workers->segment->patience_ns)
		ereport(ERROR, errcode(ERRCODE_OPERATOR_INTERVENTION),
				errmsg("the calling backend stopped responding for %.1f s",
					   (double) absence / NANOS_PER_SEC));
	if (pg_atomic_read_u32(&failure->state) == FAILURE_WRITTEN)
	{
		pg_read_barrier();
		raise_failure(failure);
	}
	if (window_phase(&workers->segment->window) == PHASE_ABORTED &&
		pg_atomic_read_u32(&failure->state) == NO_FAILURE)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("a worker exited before the run was over"));
}

void
await_workers_ready(Workers *workers)
{
	uint32 ready;
	uint32 signs_before = 0;
	int awaited = 0;
	int64 changed_at = clock_ns();

	while ((ready = pg_atomic_read_u32(&workers->segment->ready)) < (uint32) workers->launched)
	{
		/* A user's set-up may take any time, as long as the worker that runs it is alive. */
		uint32 signs = ready +
			(workers->segment->is_set_up ? 0 : segment_slot(workers->segment, 0)->heartbeat);

		if (signs != signs_before)
			changed_at = clock_ns();
		signs_before = signs;
		if (clock_ns() - changed_at > workers->segment->patience_ns)
			ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE), errmsg("the run is stuck"),
					errdetail("Only %u of %d workers got ready.", ready, workers->launched));

		leader_nap(100 * NANOS_PER_MS);
		check_workers(workers);

		/* Every worker's start wakes us, so a look at all of them would be quadratic. */
		while (awaited < workers->launched && has_attached(workers, awaited))
			awaited++;

		/* It may attach and leave between the first two looks. */
		if (awaited < workers->launched && has_stopped(workers, awaited) &&
			!has_attached(workers, awaited))
			report_failed_start(awaited);
	}
}

/*
 * Workers forget their spins_per_delay as they exit, but exiting together they
 * contend on the server's own spinlocks and learn a new one.  So both ways of
 * ending them put the cluster's value back afterwards.
 */
void
dismiss_workers(Workers *workers)
{
	int spins_per_delay = cluster_spins_per_delay();

	window_close(&workers->segment->window, PHASE_FINISHED);
	segment_wake_workers(workers->segment);
	for (int worker = 0; worker < workers->launched; worker++)
	{
		for (int64 began_at = clock_ns(); !has_stopped(workers, worker);
			 leader_nap(100 * NANOS_PER_MS))
			if (clock_ns() - began_at > workers->segment->patience_ns)
				report_stopped_worker(worker, clock_ns() - began_at);
	}
	set_cluster_spins(spins_per_delay);
}

/* Sends those that remain a signal, unless its number is 0. */
static int
count_remaining(Workers *workers, int signal_number)
{
	bool postmaster_is_alive = PostmasterIsAlive();
	int remaining = 0;

	for (int worker = 0; worker < workers->launched; worker++)
	{
		pid_t pid = segment_slot(workers->segment, worker)->pid;

		if (pid != 0 && signal_number != 0)
			kill(pid, signal_number);
		remaining += postmaster_is_alive ? !has_stopped(workers, worker) : pid != 0;
	}
	return remaining;
}

/* SIGUSR1 cuts a waiter's sleep short.  A worker in a queue or a long statement needs SIGTERM. */
static int
abort_signal(int turn)
{
	if (turn % TURNS_PER_ABORT_SIGNAL != 0 || turn / TURNS_PER_ABORT_SIGNAL >= MOST_ABORT_SIGNALS)
		return 0;
	return turn > 0 ? SIGTERM : SIGUSR1;
}

/* Runs on the way out of an error, so must neither fail nor serve interrupts.  Returns true if all have left. */
bool
abort_workers(Workers *workers)
{
	int spins_per_delay = cluster_spins_per_delay();
	int fewest = PG_INT32_MAX;
	int64 give_up_at = 0;

	HOLD_INTERRUPTS();
	window_close(&workers->segment->window, PHASE_ABORTED);

	/* Those that have attached see the phase, and leave without a log line. */
	for (int worker = 0; worker < workers->launched; worker++)
		if (!has_attached(workers, worker))
			TerminateBackgroundWorker(workers->handles[worker]);

	for (int turn = 0;; turn++)
	{
		int remaining;

		force_locks_free(workers->segment);
		remaining = count_remaining(workers, abort_signal(turn));
		if (remaining < fewest)
		{
			fewest = remaining;
			give_up_at = clock_ns() + EXIT_PATIENCE_NS(workers->launched);
		}
		if (remaining == 0 || clock_ns() > give_up_at)
			break;
		pg_usleep(1000);
	}
	set_cluster_spins(spins_per_delay);
	RESUME_INTERRUPTS();
	return fewest == 0;
}

/*
 * Runs on the way out of an error too, with interrupts held off.  It gives up if this
 * backend is told to exit, which then drops the schemas itself.
 */
void
have_schemas_removed(void)
{
	BackgroundWorker cleaner =
		worker_to_run("test_spinlock_contention_cleaner", ObjectIdGetDatum(MyDatabaseId));
	BackgroundWorkerHandle *handle = NULL;
	int64 until = clock_ns() + CLEANER_PATIENCE_NS;
	pid_t pid;

	for (; clock_ns() < until && PostmasterIsAlive() && !ProcDiePending; pg_usleep(1000))
	{
		if (handle == NULL)
			(void) RegisterDynamicBackgroundWorker(&cleaner, &handle);
		else if (GetBackgroundWorkerPid(handle, &pid) == BGWH_STOPPED)
			break;
	}

	/* It must not go on once another run may begin. */
	if (handle != NULL)
		TerminateBackgroundWorker(handle);
}
