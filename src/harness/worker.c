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
#include "storage/proc.h"
#include "storage/procsignal.h"
#include "storage/spin.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "harness/worker.h"

/* Each ends one of the 1,000 sleeps that s_lock() allows before it PANICs. */
#define MOST_SIGNALS_IN_A_WAIT 300

static Segment *segment; /* NULL while not mapped */
static int my_number;
static emit_log_hook_type next_log_hook;

/* Safe in a signal handler. */
static void
publish_failure(int sqlstate, const char *message)
{
	WorkerFailure *failure = &segment->failure;
	uint32 expected = NO_FAILURE;

	if (!pg_atomic_compare_exchange_u32(&failure->state, &expected, FAILURE_BEING_WRITTEN))
		return;
	failure->worker = my_number;
	failure->sqlstate = sqlstate;

	/* The caller's encoding is unknown here. */
	for (size_t i = 0; message[i] != '\0' && i < sizeof(failure->message) - 1; i++)
		failure->message[i] = (char) (IS_HIGHBIT_SET(message[i]) ? '?' : message[i]);
	pg_write_barrier();
	pg_atomic_write_u32(&failure->state, FAILURE_WRITTEN);
}

/* A waiter cannot serve an interrupt, so the leader must let it through. */
static void
note_signal(void)
{
	static uint32 last_wait;
	static int signals_in_wait;
	WorkerSlot *slot;

	if (segment == NULL)
		return;
	slot = segment_slot(segment, my_number);
	if (InterruptPending)
		slot->interrupted = true;

	signals_in_wait = slot->wait_number == last_wait ? signals_in_wait + 1 : 1;
	last_wait = slot->wait_number;
	if (last_wait % 2 == 1 && signals_in_wait >= MOST_SIGNALS_IN_A_WAIT)
	{
		publish_failure(ERRCODE_LOCK_NOT_AVAILABLE,
						"too many signals while it waited for the lock");
		window_close(&segment->window, PHASE_ABORTED);
		SetLatch(segment->leader_latch);
	}
}

static void
on_sigterm(SIGNAL_ARGS)
{
	die(FORWARDED_SIGNAL_ARGS);
	note_signal();
}

static void
on_sigint(SIGNAL_ARGS)
{
	StatementCancelHandler(FORWARDED_SIGNAL_ARGS);
	note_signal();
}

static void
on_sigusr1(SIGNAL_ARGS)
{
	procsignal_sigusr1_handler(FORWARDED_SIGNAL_ARGS);
	note_signal();
}

/* Sees FATAL too, which PG_CATCH would not. */
static void
publish_error(ErrorData *error)
{
	if (segment != NULL && error->elevel >= ERROR && error->message != NULL)
		publish_failure(error->sqlerrcode, error->message);
	if (next_log_hook != NULL)
		next_log_hook(error);
}

static void
leave_round(int code, Datum unused)
{
	Segment *left = segment;

	segment = NULL;
	if (window_phase(&left->window) != PHASE_FINISHED)
		window_close(&left->window, PHASE_ABORTED);
	segment_slot(left, my_number)->pid = 0;
	SetLatch(left->leader_latch);
}

/* Else our exit would fold what we learnt here into the whole cluster's value. */
static void
forget_spins_per_delay(int code, Datum unused)
{
	set_spins_per_delay(ProcGlobal->spins_per_delay);
}

void
test_spinlock_contention_worker(Datum segment_handle)
{
	dsm_segment *mapping;
	WorkerSlot *slot;

	pqsignal(SIGTERM, on_sigterm);
	pqsignal(SIGINT, on_sigint);
	pqsignal(SIGUSR1, on_sigusr1);
	BackgroundWorkerUnblockSignals();
	on_shmem_exit(forget_spins_per_delay, 0);
	memcpy(&my_number, MyBgworkerEntry->bgw_extra, sizeof(my_number));

	/* If it is gone, the leader has given up and said why. */
	mapping = dsm_attach(DatumGetUInt32(segment_handle));
	if (mapping == NULL)
		proc_exit(0);
	segment = segment_of(mapping);
	before_shmem_exit(leave_round, 0);
	next_log_hook = emit_log_hook;
	emit_log_hook = publish_error;

	slot = segment_slot(segment, my_number);
	slot->latch = MyLatch;
	slot->attached = true;
	pg_write_barrier();
	slot->pid = MyProcPid;

	/* No database, but this puts us in pg_stat_activity, where we can be ended. */
	BackgroundWorkerInitializeConnectionByOid(InvalidOid, InvalidOid, 0);
	MemoryContextSwitchTo(TopMemoryContext);

	prepare_slices(segment, mapping, my_number);
	work_slices();
}
