/*
 * worker.c
 *	  A background worker's life: start, signals, errors and exit.
 *
 * Signals only set flags, which are served outside the lock.  A worker that
 * exits before the round is finished, for whatever reason, leaves its error in
 * the segment and aborts the round; the others then leave quietly.
 */
#include "postgres.h"

#include <signal.h>

#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "storage/ipc.h"
#include "storage/procsignal.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "locks/server_spins.h"
#include "worker/worker.h"

Worker my;

static emit_log_hook_type next_log_hook;

/* Safe in a signal handler. */
void
publish_failure(int sqlstate, const char *message)
{
	WorkerFailure *failure = &my.segment->failure;
	uint32 expected = NO_FAILURE;

	if (!pg_atomic_compare_exchange_u32(&failure->state, &expected, FAILURE_BEING_WRITTEN))
		return;
	failure->worker = my.number;
	failure->sqlstate = sqlstate;

	/* The caller's encoding is unknown here. */
	for (size_t i = 0; message[i] != '\0' && i < sizeof(failure->message) - 1; i++)
		failure->message[i] = (char) (IS_HIGHBIT_SET(message[i]) ? '?' : message[i]);
	pg_write_barrier();
	pg_atomic_write_u32(&failure->state, FAILURE_WRITTEN);
}

static void
on_sigterm(SIGNAL_ARGS)
{
	die(FORWARDED_SIGNAL_ARGS);
	watch_own_wait();
}

static void
on_sigint(SIGNAL_ARGS)
{
	StatementCancelHandler(FORWARDED_SIGNAL_ARGS);
	watch_own_wait();
}

static void
on_sigusr1(SIGNAL_ARGS)
{
	procsignal_sigusr1_handler(FORWARDED_SIGNAL_ARGS);
	watch_own_wait();
}

/* Sees FATAL too, which PG_CATCH would not. */
static void
publish_error(ErrorData *error)
{
	if (my.segment != NULL && error->elevel >= ERROR && error->message != NULL)
		publish_failure(error->sqlerrcode, error->message);
	if (next_log_hook != NULL)
		next_log_hook(error);
}

static void
leave_round(int code, Datum unused)
{
	Segment *left = my.segment;

	my.segment = NULL;
	stop_watching_own_waits();
	if (window_phase(&left->window) != PHASE_FINISHED)
		window_close(&left->window, PHASE_ABORTED);
	my.slot->pid = 0;
	SetLatch(left->leader_latch);
}

/* Else our exit would fold what we learnt here into the whole cluster's value. */
static void
forget_spins_per_delay(int code, Datum unused)
{
	set_server_spins(cluster_spins_per_delay());
}

void
test_spinlock_contention_worker(Datum segment_handle)
{
	dsm_segment *mapping;

	pqsignal(SIGTERM, on_sigterm);
	pqsignal(SIGINT, on_sigint);
	pqsignal(SIGUSR1, on_sigusr1);
	BackgroundWorkerUnblockSignals();
	on_shmem_exit(forget_spins_per_delay, 0);
	memcpy(&my.number, MyBgworkerEntry->bgw_extra, sizeof(my.number));

	/* If it is gone, the leader has given up and said why. */
	mapping = dsm_attach(DatumGetUInt32(segment_handle));
	if (mapping == NULL)
		proc_exit(0);
	my.slot = segment_slot(segment_of(mapping), my.number);
	pg_compiler_barrier();
	my.segment = segment_of(mapping);
	before_shmem_exit(leave_round, 0);
	next_log_hook = emit_log_hook;
	emit_log_hook = publish_error;

	my.slot->latch = MyLatch;
	my.slot->attached = true;
	pg_write_barrier();
	my.slot->pid = MyProcPid;

	/*
	 * No database, but this puts us in pg_stat_activity, where we can be ended.
	 * It is a third of a worker's start-up, and the leader can end us without.
	 */
	if (!my.segment->fleeting)
		BackgroundWorkerInitializeConnectionByOid(InvalidOid, InvalidOid, 0);
	MemoryContextSwitchTo(TopMemoryContext);

	prepare_slices(mapping);
	start_watching_own_waits();
	work_slices();
}
