/*
 * life.c
 *	  A worker's part in a round: set up, join, work, report and clean up.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "access/xact.h"
#include "postmaster/bgworker.h"
#include "storage/proc.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "common/random.h"
#include "compat.h"
#include "operations/session.h"
#include "platform/usage.h"
#include "scratch/schemas.h"
#include "worker/worker.h"

void
connect_as_caller(void)
{
	connect_worker();
	if (OidIsValid(my.segment->caller.database))
	{
		StartTransactionCommand();
		adopt_session(stringToNode(segment_part(my.segment, my.segment->session_offset)));
		CommitTransactionCommand();
	}
	MemoryContextSwitchTo(TopMemoryContext);

	/* publish_error() hears only of what is logged. */
	if (!message_level_is_interesting(WARNING))
		SetConfigOption("log_min_messages", "warning", PGC_SUSET, PGC_S_SESSION);
}

/* A Side holds pointers, so each process makes its own from the name. */
void
find_sides(dsm_segment *mapping, int number)
{
	Segment *segment = my.segment;
	Side *sides = palloc(segment->side_count * sizeof(Side));

	for (int i = 0; i < segment->side_count; i++)
		sides[i] = side_named(segment_part(segment, segment->sides[i].name_offset),
							  &segment->sides[i].workload);
	my.running = my.sides = make_participants(sides, segment, mapping, number);
	for (Participant *me = my.sides; me < my.sides + segment->side_count; me++)
		me->waits = palloc0(sizeof(WaitHistogram));
}

/*
 * The caller's transaction may hold a lock that a set-up or a clean-up needs.  The
 * server cannot see that deadlock, as the caller waits for us on a latch.
 */
static void
limit_lock_waits(bool limit)
{
	static int callers_own = -1;

	if (callers_own < 0)
		callers_own = LockTimeout;
	LockTimeout = limit && callers_own == 0 ? my.segment->caller.starvation_limit_ms : callers_own;
}

/*
 * The side that is set up first gets the front of every hash chain, and the lower
 * addresses, which alone made one path 2% faster.  So the order is drawn for each round.
 */
static Participant *
nth_to_prepare(int n)
{
	Segment *segment = my.segment;
	uint64 random = ~segment->seed;
	int first = (int) random_below(&random, segment->side_count);
	int step = random_below(&random, 2) ? 1 : segment->side_count - 1;

	segment->current_side = (first + n * step) % segment->side_count;
	return &my.sides[(first + n * step) % segment->side_count];
}

static void
set_sides_up(void)
{
	limit_lock_waits(true);
	prepare_scratch(&my.segment->caller);
	for (int n = 0; n < my.segment->side_count; n++)
	{
		Participant *me = nth_to_prepare(n);

		CALL_OPERATION(set_up, me);
	}
	pg_write_barrier();
	my.segment->is_set_up = true;
	pg_memory_barrier();
	segment_wake_workers(my.segment);
}

static void
join_sides(void)
{
	while (!my.segment->is_set_up)
		sleep_at_gate(1000);
	pg_read_barrier();
	limit_lock_waits(true);
	for (int n = 0; n < my.segment->side_count; n++)
	{
		Participant *me = nth_to_prepare(n);

		CALL_OPERATION(join, me);
	}
	limit_lock_waits(false);

	/* This opens a file, which is better done before the first slice. */
	(void) own_usage();
}

static void
add_atomically(int64 *sum, int64 more)
{
	if (more != 0)
		__atomic_fetch_add(sum, more, __ATOMIC_RELAXED);
}

static void
raise_atomically(int64 *most, int64 more)
{
	int64 seen = 0;

	while (
		seen < more &&
		!__atomic_compare_exchange_n(most, &seen, more, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
}

static void
report_side(Participant *me)
{
	SharedSide *shared = me->shared;

	if (me->side->operation->prove != NULL && !me->side->operation->prove(me))
		shared->unproven = true;
	segment_side_workers(my.segment, me->side_number)[my.number].operations =
		me->measured.operations;
#define TALLY_FIELD(name) add_atomically(&shared->totals.name, me->measured.name);
#include "common/tally_fields.h"
#undef TALLY_FIELD
	for (int i = 0; i < WAIT_BUCKETS; i++)
		add_atomically(&shared->waits.buckets[i], me->waits->buckets[i]);
	raise_atomically(&shared->waits.longest_ns, me->waits->longest_ns);
	raise_atomically(&shared->waits.longest_cut_ns, me->waits->longest_cut_ns);
}

/* The last worker to report cleans up, as by then no other holds a lock or a pin. */
void
clean_sides_up(void)
{
	limit_lock_waits(true);
	for (int side = 0; side < my.segment->side_count; side++)
		CALL_OPERATION(clean_up, &my.sides[side]);
	remove_scratch(&my.segment->caller);
	my.segment->is_cleaned_up = true;
	SetLatch(my.segment->leader_latch);
}

/* Ends only by exiting. */
static void
work_through_round(dsm_segment *mapping)
{
	Segment *segment = my.segment;

	connect_as_caller();
	find_sides(mapping, my.number);
	guard_start(&my.slot->wait_number, escape_if_need_be);
	if (my.number == 0)
		set_sides_up();
	join_sides();
	report_ready();

	work_slices();

	for (int side = 0; side < segment->side_count; side++)
		report_side(&my.sides[side]);
	if (arrive(&segment->reported, segment->workers))
		clean_sides_up();
	for (;;)
		sleep_at_gate(1000);
}

void
test_spinlock_contention_worker(Datum segment_handle)
{
	dsm_segment *mapping = attach_to_segment(segment_handle);

	if (my.segment->turns.most_laps > 0)
		take_turns(mapping);
	else
		work_through_round(mapping);
}

/* The leader starts one of these after a round of paths has failed and left schemas. */
void
test_spinlock_contention_cleaner(Datum database)
{
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	keep_cluster_spins_per_delay();
	BackgroundWorkerInitializeConnectionByOid(DatumGetObjectId(database), InvalidOid, 0);
	remove_scratch_schemas();
}
