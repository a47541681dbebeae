/*
 * attach.c
 *	  What every worker does: it attaches, shows that it is alive, and passes its error to the leader.
 */
#include "postgres.h"

#include <signal.h>

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "storage/ipc.h"
#include "storage/pmsignal.h"
#include "storage/procsignal.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "compat.h"
#include "locks/server_spins.h"
#include "launch/attach.h"

Worker my;

static emit_log_hook_type next_log_hook;

/* Text from a worker that has no database is in an unknown encoding, so only its ASCII is kept. */
static void
copy_text(char *copy, size_t room, const char *text)
{
	int length;

	if (text == NULL)
		return;
	length = (int) strlen(text);
	length = OidIsValid(MyDatabaseId) ? pg_mbcliplen(text, length, (int) room - 1)
									  : Min(length, (int) room - 1);
	for (int i = 0; i < length; i++)
		copy[i] = (char) (IS_HIGHBIT_SET(text[i]) && !OidIsValid(MyDatabaseId) ? '?' : text[i]);
}

/* Safe in a signal handler. */
void
publish_failure(const ErrorData *error)
{
	WorkerFailure *failure = &my.segment->failure;
	uint32 expected = NO_FAILURE;

	if (!pg_atomic_compare_exchange_u32(&failure->state, &expected, FAILURE_BEING_WRITTEN))
		return;
	failure->worker = my.number;
	failure->sqlstate = error->sqlerrcode;
	copy_text(failure->message, sizeof(failure->message), error->message);
	copy_text(failure->detail, sizeof(failure->detail), error->detail);
	copy_text(failure->hint, sizeof(failure->hint), error->hint);
	pg_write_barrier();
	pg_atomic_write_u32(&failure->state, FAILURE_WRITTEN);
}

static void
on_sigterm(SIGNAL_ARGS)
{
	die(FORWARDED_SIGNAL_ARGS);
	guard_note_signal();
}

static void
on_sigint(SIGNAL_ARGS)
{
	StatementCancelHandler(FORWARDED_SIGNAL_ARGS);
	guard_note_signal();
}

static void
on_sigusr1(SIGNAL_ARGS)
{
	procsignal_sigusr1_handler(FORWARDED_SIGNAL_ARGS);
	guard_note_signal();
}

/*
 * As a transaction ends, its resource owner frees what was leaked, and only warns.
 * A user's statement can raise the same warnings at will, but those have a context.
 */
static bool
tells_of_a_leak(const ErrorData *error)
{
	return error->elevel == WARNING && error->sqlerrcode == ERRCODE_WARNING &&
		error->context == NULL &&
		(strstr(error->message, " leak: ") != NULL ||
		 strstr(error->message, "resource was not closed") != NULL ||
		 strstr(error->message, "you don't own a lock") != NULL);
}

/* Sees FATAL too, which PG_CATCH would not. */
static void
publish_error(ErrorData *error)
{
	if (my.segment != NULL && error->message != NULL)
	{
		/* The leader has ended us and says why, so the log needs no line from every worker. */
		if (error->sqlerrcode == ERRCODE_ADMIN_SHUTDOWN && error->elevel == FATAL &&
			window_phase(&my.segment->window) == PHASE_ABORTED)
			proc_exit(0);
		if (error->elevel >= ERROR)
			publish_failure(error);
		else if (tells_of_a_leak(error))
			publish_failure(&(ErrorData){.sqlerrcode = ERRCODE_DATA_CORRUPTED,
										 .message = "the server's locks or pins are out of balance",
										 .detail = error->message});
	}
	if (next_log_hook != NULL)
		next_log_hook(error);
}

static void
leave_round(int code, Datum unused)
{
	Segment *left = my.segment;

	guard_stop();
	my.segment = NULL;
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
keep_cluster_spins_per_delay(void)
{
	on_shmem_exit(forget_spins_per_delay, 0);
}

dsm_segment *
attach_to_segment(Datum segment_handle)
{
	dsm_segment *mapping;

	pqsignal(SIGTERM, on_sigterm);
	pqsignal(SIGINT, on_sigint);
	pqsignal(SIGUSR1, on_sigusr1);
	BackgroundWorkerUnblockSignals();
	keep_cluster_spins_per_delay();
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
	my.slot->wait_event = &MyProc->wait_event_info;
	my.slot->attached = true;
	pg_write_barrier();
	my.slot->pid = MyProcPid;
	pg_memory_barrier();
	return mapping;
}

/*
 * A lock needs no database, but connecting puts us in pg_stat_activity, where we
 * can be ended.  It is a third of a worker's start-up, so a brief call skips it.
 */
void
connect_worker(void)
{
	const Caller *caller = &my.segment->caller;

	if (!my.segment->unlisted)
		BackgroundWorkerInitializeConnectionByOid(caller->database, caller->login_role, 0);
	MemoryContextSwitchTo(TopMemoryContext);
}

void
report_ready(void)
{
	if (arrive(&my.segment->ready, my.segment->workers))
		SetLatch(my.segment->leader_latch);
}

/* Shows that we are alive, serves interrupts, and exits if the round is over.  Only where no lock is held. */
void
attend(void)
{
	Assert(my.slot->wait_number % 2 == 0);
	my.slot->heartbeat++;
	my.slot->progress++;
	if (window_phase(&my.segment->window) >= PHASE_FINISHED)
		proc_exit(0);
	if (unlikely(InterruptPending || my.slot->interrupted))
	{
		my.slot->interrupted = false;
		CHECK_FOR_INTERRUPTS();
	}
}

/* Without the leader nobody rescues a starved waiter, so we must not go on. */
void
check_leader(int64 now)
{
	int64 silence = now - (int64) pg_atomic_read_u64(&my.segment->leader_seen_at);

	if (likely(silence < NANOS_PER_SEC / 2))
		return;
	if (!PostmasterIsAlive())
		proc_exit(1);
	if (silence > my.segment->patience_ns)
		ereport(ERROR, errcode(ERRCODE_OPERATOR_INTERVENTION),
				errmsg("the calling backend stopped responding"));
}

/* Sleeps between slices, or while standing back, until the latch is set or the time is up. */
void
sleep_at_gate(long milliseconds)
{
	static uint32 gate_event = 0;

	if (gate_event == 0)
		gate_event = named_wait_event("SpinlockContentionGate");
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, milliseconds,
					 gate_event);
	ResetLatch(MyLatch);
	attend();
	check_leader(clock_ns());
}
