/*
 * probe_paths.c
 *	  Paths that go wrong as a patched server might, for t/build/faulty_paths.pl,
 *	  and others whose counts are known by construction.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/bufmgr.h"
#include "utils/timestamp.h"

/* A user's path may need the planner, whose names must not collide with ours. */
#include "foreign/fdwapi.h"
#include "optimizer/cost.h"
#include "optimizer/planner.h"
#include "utils/selfuncs.h"

#include "compat.h"
#include "operations/path.h"
#include "scratch/files.h"

#define A_PROBE .stresses = "a probe", .stands_for = "a test", .proof = "none"

static BlockNumber
one_page(void)
{
	return 1;
}

static void
keep_a_pin(PathWorker *me)
{
	if (me->steps == 0)
		(void) ReadBuffer(me->relation, 0);
}

DEFINE_PATH(probe_pin, A_PROBE, .pages = one_page, .step = keep_a_pin);

static void
keep_a_page_locked(PathWorker *me)
{
	if (me->steps == 0)
		LockBuffer(ReadBuffer(me->relation, 0), BUFFER_LOCK_SHARE);
}

DEFINE_PATH(probe_lock, A_PROBE, .pages = one_page, .step = keep_a_page_locked);

static void
hold_interrupts_off(PathWorker *me)
{
	HOLD_INTERRUPTS();
}

DEFINE_PATH(probe_hold_off, A_PROBE, .step = hold_interrupts_off);

static void
get_a_wrong_result(PathWorker *me)
{
	require_result(me->steps < 100, "miscounted");
}

DEFINE_PATH(probe_result, A_PROBE, .step = get_a_wrong_result);

/* Opening another relation takes the place of a storage handle that the commit has freed. */
static void
use_pages_across_commits(PathWorker *me)
{
	Relation other;

	next_transaction();
	other = open_scratch_relation(1);
	require_result(RelationGetNumberOfBlocks(me->relation) == 1, "lost the relation");
	close_scratch_relation(other);
}

DEFINE_PATH(probe_commits, A_PROBE, .pages = one_page, .step = use_pages_across_commits);

/* This has no branch, so each of its instructions runs once. */
static void
add_atomically_twice(PathWorker *me)
{
	__atomic_fetch_add((int *) me->shared, 1, __ATOMIC_SEQ_CST);
	__atomic_fetch_add((int *) me->shared, me->number, __ATOMIC_SEQ_CST);
}

static bool
prove_nothing(PathWorker *me)
{
	return false;
}

DEFINE_PATH(probe_counts, A_PROBE, .shared_size = sizeof(int), .step = add_atomically_twice,
			.prove = prove_nothing);

static __attribute__((noinline)) void
end_with_a_fence(PathWorker *me)
{
	pg_memory_barrier();
	*(volatile int *) me->shared = 2;
}

/* The call is a plain jump, and neither function has a branch. */
static void
jump_to_a_fence(PathWorker *me)
{
	*(volatile int *) me->shared = 1;
	end_with_a_fence(me);
}

DEFINE_PATH(probe_jump, A_PROBE, .shared_size = sizeof(int), .step = jump_to_a_fence,
			.prove = prove_nothing);

/* Each of these has two lines to itself. */
#define LINE 128
#define A_SHARER A_PROBE, .shared_size = (Size) 260 * LINE, .prove = prove_nothing
#define int_at(me, offset) (*(volatile int *) (TYPEALIGN(LINE, (me)->shared) + (offset)))

static void
write_own_line(PathWorker *me)
{
	int_at(me, (Size) me->number * LINE)++;
}

DEFINE_PATH(probe_padded, A_SHARER, .step = write_own_line);

static void
write_beside_neighbours(PathWorker *me)
{
	int_at(me, me->number * sizeof(int))++;
}

DEFINE_PATH(probe_unpadded, A_SHARER, .step = write_beside_neighbours);

/* The second access only reads, and finds the line where the first has left it. */
static void
come_back_to_a_counter(PathWorker *me)
{
	int_at(me, 0)++;
	for (volatile int turn = 0; turn < 10; turn++)
		;
	(void) int_at(me, 8);
}

DEFINE_PATH(probe_visits, A_SHARER, .step = come_back_to_a_counter);

/* The size is hidden from the compiler, so that the C library does the work. */
static volatile Size sizes[] = {2 * (Size) LINE, 32 * (Size) LINE};
static char zeros[32 * LINE];

static void
clear_and_copy(PathWorker *me)
{
	char *start = (char *) TYPEALIGN(LINE, me->shared);

	memset(start, 0, sizes[1]);
	memcpy(start + sizes[1], zeros, sizes[0]);
	memcpy(start + sizes[1] + sizes[0], zeros, sizes[1]);
}

DEFINE_PATH(probe_bulk, A_SHARER, .step = clear_and_copy);

static void
add_to_one_word(PathWorker *me)
{
	__atomic_fetch_add(&int_at(me, 0), 1, __ATOMIC_RELAXED);
}

DEFINE_PATH(probe_one_line, A_SHARER, .step = add_to_one_word);

/* No host is so quick or so steady that the real clock could pass this. */
static void
sleep_by_the_clock(PathWorker *me)
{
	TimestampTz before = GetCurrentTimestamp();

	pg_usleep(1000);
	require_result(me->steps < 8 || labs(GetCurrentTimestamp() - before - 1051) <= 1,
				   "has a clock that is not virtual");
}

DEFINE_PATH(probe_sleep, A_PROBE, .step = sleep_by_the_clock, .prove = prove_nothing);

static void
draw_a_line(PathWorker *me)
{
	int_at(me, server_random() % 8 * LINE)++;
}

DEFINE_PATH(probe_lots, A_SHARER, .step = draw_a_line);

/* Wherever this lies, some of its 6-byte instructions cross into another page. */
static void
run_across_pages(PathWorker *me)
{
#ifdef __x86_64__
	__asm__ volatile(".rept 4000; addl $100000, %%ecx; .endr" : : : "ecx", "cc");
#endif
}

DEFINE_PATH(probe_pages, A_PROBE, .step = run_across_pages, .prove = prove_nothing);
