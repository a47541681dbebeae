/*
 * timed_loop.c
 *	  The timed loop.  The Makefile compiles this file once for each lock kind,
 *	  with LOCK_NAME and LOCK_HEADER set.
 *
 * The fast path reads one word that hardly ever changes, and writes nothing
 * shared but the lock and what it protects.  The caller gives the loop a stint,
 * a number of acquisitions, and sees to the clock and to interrupts in between.
 */
#include "postgres.h"

#include "common/random.h"
#include "locks/kinds.h"
#include "platform/clock.h"
#include "segment/window.h"

/* This comes before all that includes storage/spin.h; see server_spinlock.h. */
#include LOCK_HEADER

#include "locks/server_spins.h"
#include "locks/watched_wait.h"
#include "locks/work.h"
#include "ring/hop.h"

_Static_assert(sizeof(Lock) <= MAX_LOCK_SIZE, "struct Lock is larger than MAX_LOCK_SIZE");

static ALWAYS_INLINE uint64
work_for(uint64 chain, uint32 loops)
{
	return loops > 0 ? do_work(chain, loops) : chain;
}

static ALWAYS_INLINE volatile uint64 *
further_line(char *cell, uint32 line)
{
	return (volatile uint64 *) (cell + CELL_SIZE(line));
}

/*
 * The hold lies between the read and the write, so that a lock which fails
 * does lose updates.  It depends on the value read, so that the CPU cannot
 * start on it while it still waits for the lock.
 */
static ALWAYS_INLINE uint64
write_under_lock(Contender *me, char *cell, volatile Counter *counter, uint64 chain,
				 uint32 hold_loops, bool plain)
{
	uint64 count;

	if (HAS_TRAIT(LOCK_WRITES_NOTHING))
		return work_for(chain, hold_loops);

	if (HAS_TRAIT(LOCK_COUNTS_ATOMICALLY))
		count = __atomic_fetch_add(&counter->finished, 1, __ATOMIC_RELAXED);
	else
		count = counter->finished;
	if (!plain && !HAS_TRAIT(LOCK_IS_NO_LOCK))
		counter->begun = count + 1;
	chain = work_for(chain ^ count, hold_loops);
	for (uint32 line = 0; !plain && line < me->settings.cache_lines; line++)
		*further_line(cell, line) = count;
	if (!HAS_TRAIT(LOCK_COUNTS_ATOMICALLY))
		counter->finished = count + 1;
	return chain;
}

static ALWAYS_INLINE uint64
read_under_lock(Contender *me, char *cell, volatile Counter *counter, uint64 chain,
				uint32 hold_loops)
{
	uint64 count = counter->finished;

	chain = work_for(chain ^ count, hold_loops);
	for (uint32 line = 0; line < me->settings.cache_lines; line++)
		chain ^= *further_line(cell, line);
	if (!HAS_TRAIT(LOCK_IS_NO_LOCK) && unlikely(counter->begun != count))
		me->torn_reads++;
	me->reads++;
	return chain;
}

/* "in_ring" and "plain" are constants in each of the three callers.  A ring must have a message. */
static ALWAYS_INLINE uint32
timed_loop(Contender *me, uint32 stint, bool in_ring, bool plain)
{
	const LoopSettings *settings = &me->settings;
	const uint32 hold_loops = settings->hold_loops;
	const Size counter_offset = COUNTER_OFFSET(settings->colocate);
	char *const cells = me->cells;
	pg_atomic_uint32 *const control = me->control;
	RingMember *const ring = me->ring;
	uint64 chain = me->chain;
	uint32 left = stint;

	Assert(stint > 0);
	running_waiter = &me->waiter;
	do
	{
		char *cell = cells;
		volatile Counter *counter;
		uint32 think_loops = settings->think_loops;
		bool reading = false;
		bool stalling = false;
		bool shared;

		if (!plain)
		{
			uint64 *random = &me->waiter.random;

			if (settings->locks > 1)
				cell += random_below(random, settings->locks) * CELL_SIZE(settings->cache_lines);
			if (settings->read_threshold > 0)
				reading = random_next(random) >> 32 < settings->read_threshold;
			if (settings->jitter_loops > 0)
				think_loops +=
					random_below(random, 2 * settings->jitter_loops + 1) - settings->jitter_loops;
			stalling = settings->stall != STALL_NONE && --me->until_stall == 0;
		}
		counter = (volatile Counter *) (cell + counter_offset);
		shared = reading && HAS_TRAIT(LOCK_HAS_SHARED_MODE);

		lock_acquire((Lock *) cell, &me->waiter, shared);
		if (reading)
			chain = read_under_lock(me, cell, counter, chain, hold_loops);
		else
			chain = write_under_lock(me, cell, counter, chain, hold_loops, plain);
		if (unlikely(stalling))
		{
			account_for_wait(me);
			stall_holder(me);
		}
		lock_release((Lock *) cell, &me->waiter, shared);

		account_for_wait(me);
		if (unlikely(stalling))
			prepare_next_stall(me);
		chain = work_for(chain, think_loops);

		if (in_ring)
			(void) ring_send(ring, false, false);
	} while ((in_ring ? ring_goes_on(ring, --left) : --left > 0) &&
			 read_control(control) == me->control_seen);

	me->chain = chain;
	return stint - left;
}

static TIMED_FUNCTION uint32
tight_loop(Contender *me, uint32 stint)
{
	return timed_loop(me, stint, false, false);
}

static TIMED_FUNCTION uint32
plain_tight_loop(Contender *me, uint32 stint)
{
	return timed_loop(me, stint, false, true);
}

/* For a ring with a workload that ring/hop.h has no place for. */
static TIMED_FUNCTION uint32
ring_loop(Contender *me, uint32 stint)
{
	return timed_loop(me, stint, true, false);
}

static ALWAYS_INLINE void
acquire_bare(Lock *lock, LockWaiter *me, bool shared)
{
	/* Where every acquisition passes for a wait, lock_acquire() only adds the harness's books. */
	if (HAS_TRAIT(LOCK_HIDES_WAITS))
		(void) lock_wait(lock, me, shared);
	else
		lock_acquire(lock, me, shared);
}

static void
take_exclusive_once(void *lock, LockWaiter *me)
{
	acquire_bare(lock, me, false);
	lock_release(lock, me, false);
}

static void
take_shared_once(void *lock, LockWaiter *me)
{
	acquire_bare(lock, me, HAS_TRAIT(LOCK_HAS_SHARED_MODE));
	lock_release(lock, me, HAS_TRAIT(LOCK_HAS_SHARED_MODE));
}

#ifndef LOCK_LACKS
#define LOCK_LACKS NULL
#endif

#ifndef LOCK_POLICY
#define LOCK_POLICY NULL
#endif

static const char *
what_is_lacking(void)
{
	const char *lack = LOCK_LACKS;

	if (HAS_TRAIT(LOCK_UNAVAILABLE))
		return "this platform cannot run it";
	if (lack == NULL && HAS_TRAIT(LOCK_TAKES_DELAY) && !HAVE_SPIN_DELAY)
		return "this server has no SPIN_DELAY for its wait loop";
	return lack;
}

static void
init_lock(void *lock)
{
	lock_init((Lock *) lock);
}

static void
force_lock_free(void *lock)
{
	if (HAS_TRAIT(LOCK_WAITS_IN_S_LOCK))
		lock_init((Lock *) lock);
}

const LockKind KIND_SYMBOL(LOCK_NAME) = {
	.name = CppAsString2(LOCK_NAME),
	.description = LOCK_DESCRIPTION,
	.traits = LOCK_TRAITS,
	.policy = LOCK_POLICY,
	.lacks = what_is_lacking,
	.init = init_lock,
	.force_free = force_lock_free,
	.first_spins = FIRST_SERVER_SPINS,
	.set_spins = set_server_spins,
	.get_spins = server_spins_per_delay,
	.tight_loops = {tight_loop, plain_tight_loop},
	.ring_loop = ring_loop,
	.pass_messages = pass_messages,
	.take_once = {take_exclusive_once, take_shared_once},
};
