/*
 * tracing.c
 *	  The leader's part in a traced round: it names shared memory for the tracer,
 *	  and watches that the turns go on.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "storage/buf_internals.h"
#include "storage/proc.h"
#include "utils/wait_event.h"

#include "common/names.h"
#include "leader/tracing.h"
#include "operations/page_names.h"
#include "platform/tracer.h"

/* An emulated server is so many times slower to start a worker or to sleep and wake. */
#define EMULATION_FACTOR 3

/* Of two regions that overlap, the later one names an address. */
static void
name_region(const char *name, const void *start, Size size)
{
	send_named((Mark){MARK_REGION, .address = address_for_tracer(start), .length = size}, name);
}

static void
name_allocations(void)
{
	SPI_connect();

	/* The view has only offsets, so we go by an allocation whose address we know. */
	SPI_execute(
		"SELECT a.name, a.off - known.off, a.size "
		"FROM pg_catalog.pg_shmem_allocations a, pg_catalog.pg_shmem_allocations known "
		"WHERE known.name = 'Buffer Descriptors' AND a.off IS NOT NULL AND a.name IS NOT NULL",
		true, 0);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		HeapTuple row = SPI_tuptable->vals[i];
		bool is_null;

		name_region(SPI_getvalue(row, SPI_tuptable->tupdesc, 1),
					(char *) GetBufferDescriptor(0) +
						DatumGetInt64(SPI_getbinval(row, SPI_tuptable->tupdesc, 2, &is_null)),
					DatumGetInt64(SPI_getbinval(row, SPI_tuptable->tupdesc, 3, &is_null)));
	}
	SPI_finish();

	/* Most versions allocate these with no name. */
	name_region("PGPROC array", ProcGlobal->allProcs, ProcGlobal->allProcCount * sizeof(PGPROC));
	name_region("Main LWLock array", MainLWLockArray, NUM_FIXED_LWLOCKS * sizeof(LWLockPadded));
}

static void
name_buffer_lock(const char *name, uint64 mask)
{
	send_named((Mark){MARK_LOCK_BIT, .address = address_for_tracer(&GetBufferDescriptor(0)->state),
					  .length = NBuffers * sizeof(BufferDescPadded),
					  .stride = sizeof(BufferDescPadded), .mask = mask},
			   name);
}

/* Which bit means "held" is private to lwlock.c, so we look at a lock of our own. */
static void
describe_locks(void)
{
	LWLock lock;
	uint64 when_free;

	LWLockInitialize(&lock, LWTRANCHE_FIRST_USER_DEFINED - 1);
	when_free = pg_atomic_read_u32(&lock.state);
	LWLockAcquire(&lock, LW_EXCLUSIVE);
	send_mark(&(Mark){MARK_LWLOCK_BIT, .mask = pg_atomic_read_u32(&lock.state) & ~when_free});
	LWLockRelease(&lock);

	for (int tranche = 0; tranche < LWTRANCHE_FIRST_USER_DEFINED; tranche++)
	{
		const char *name = GetLWLockIdentifier(PG_WAIT_LWLOCK, (uint16) tranche);

		if (name != NULL)
			send_named((Mark){MARK_TRANCHE, tranche}, name);
	}
	name_buffer_lock("header lock", BM_LOCKED);
#ifdef BM_LOCK_VAL_EXCLUSIVE
	name_buffer_lock("content lock", BM_LOCK_VAL_EXCLUSIVE);
#endif
}

void
describe_memory_to_tracer(Workers *workers)
{
	name_allocations();
	describe_locks();
	for (const Participant *me = workers->sides; me < workers->sides + workers->segment->side_count;
		 me++)
	{
		if (me->side->path != NULL)
			name_region("the path's own memory", own_memory(me), me->shared->memory.own_size);
		else
			name_region("the lock", common_memory(me), me->shared->memory.common_size);
	}
}

void
mark_for_clients(const char *what)
{
	static const char *const purposes[] = {"warm_up", "first_half", "second_half", NULL};

	if (strcmp(what, "client") == 0)
		start_being_traced(MARK_CLIENT, (int) (MyProc - ProcGlobal->allProcs));
	else if (strcmp(what, "begin") == 0)
	{
		name_allocations();
		describe_locks();
		name_pages_in_buffers();
		send_mark(&(Mark){MARK_SIDE});
	}
	else
		send_mark(&(Mark){MARK_TURN, .purpose = Max(find_name(what, purposes), 0)});
}

/*
 * A path's step may take any time while it runs, as emulation is slow.  But nobody else
 * runs in its turn, so a step that waits for long will wait for ever.  The simulator sees a
 * hang by itself.
 */
void
supervise_turns(Workers *workers)
{
	Segment *segment = workers->segment;
	int64 alive_at = clock_ns();
	uint32 last_signs = 0;

	while (!segment->is_cleaned_up)
	{
		const WorkerSlot *holder = segment_slot(segment, segment->turns.holder);
		uint32 signs = segment->turns.turn + pg_atomic_read_u32(&segment->ready);
		bool runs_a_path = workers->sides[segment->current_side].side->path != NULL &&
			all_arrived(&segment->ready, segment->workers) && *holder->wait_event == 0;

		if (signs != last_signs || runs_a_path || segment->turns.are_simulated)
			alive_at = clock_ns();
		last_signs = signs;
		if (clock_ns() - alive_at > EMULATION_FACTOR * segment->patience_ns)
			ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
					errmsg("a step waits for another worker, so it cannot be traced"));
		leader_nap(100 * NANOS_PER_MS);
		check_workers(workers);
	}
}
