/*
 * holds.c
 *	  Finds in a step's accesses for how many instructions it holds each exclusive lock.
 *
 * Most lock code is inlined, so there are no calls to go by.  An LWLock or a buffer's
 * lock is held from the atomic write that sets its bit to the write that clears it; the
 * server has told us those bits.  Any other atomic write is a spinlock's if a plain
 * write to the same word follows it.
 */
#include <stdio.h>

#include "caches.h"
#include "holds.h"
#include "index.h"
#include "names.h"

#define MOST_OPEN 512

typedef struct Hold
{
	const char *lock;
	const Site *site;
	uint64_t place; /* in the sums, of the first such lock */
	uint64_t mask; /* 0 for a spinlock */
	uint64_t began_at;
	uint64_t times;
	uint64_t instructions;
	uint64_t lwlocks; /* that are acquired meanwhile */
} Hold;

static Index lock_bits = {sizeof(Mark), sizeof(Mark)};
static uint64_t lwlock_bit;
static Index sums = INDEX_OF(Hold, place);
static Hold open_holds[MOST_OPEN];
static int open_count;

void
note_lock_bit(const Mark *mark)
{
	if (mark->kind == MARK_LOCK_BIT)
		(void) index_entry(&lock_bits, mark);
	else if (mark->kind == MARK_LWLOCK_BIT)
		lwlock_bit = mark->mask;
}

static void
open_hold(const Record *access, const char *lock, uint64_t mask)
{
	for (int i = 0; i < open_count; i++)
		if (open_holds[i].place == access->place && open_holds[i].mask == mask)
			return;
	if (open_count < MOST_OPEN && (mask == 0 || (access->value & mask)))
		open_holds[open_count++] =
			(Hold){lock, intern_site(&access->site), access->place, mask, access->time};
}

static void
close_holds(const Record *access)
{
	for (int i = open_count; i-- > 0;)
	{
		Hold *hold = &open_holds[i];

		if (hold->place != access->place || (access->value & hold->mask))
			continue;
		if (hold->mask != 0 || !(access->flags & ACCESS_IS_ATOMIC))
		{
			Hold *sum = index_entry(&sums, hold);

			if (sum->times++ == 0)
				sum->place = hold->place;
			sum->instructions += access->time - hold->began_at - 1;
			sum->lwlocks += hold->lwlocks;
		}
		*hold = open_holds[--open_count];
	}
}

void
follow_holds(const Record *access)
{
	bool is_known = access->flags & ACCESS_TAKES_LWLOCK;

	if (access->flags & ACCESS_WRITES)
		close_holds(access);
	if (!(access->flags & ACCESS_IS_ATOMIC))
		return;
	for (int i = 0; i < open_count; i++)
		open_holds[i].lwlocks += is_known && open_holds[i].place != access->place;
	if (is_known)
		open_hold(access, tranche_name(access->tranche), lwlock_bit);
	for (size_t i = 0; i < lock_bits.count; i++)
	{
		const Mark *bit = lock_bits.entries[i];
		uint64_t offset = access->place - bit->address;

		if (offset < bit->length && offset % bit->stride == 0)
		{
			open_hold(access, bit->name, bit->mask);
			is_known = true;
		}
	}
	if (!is_known)
		open_hold(access, "spinlock", 0);
}

void
drop_open_holds(void)
{
	open_count = 0;
}

void
print_holds(double steps)
{
	for (size_t i = 0; i < sums.count; i++)
	{
		const Hold *sum = sums.entries[i];

		print_spot("hold", sum->place, sum->lock, sum->site);
		printf("\t%.9g\t%.9g\t%.9g\n", (double) sum->times / steps,
			   (double) sum->instructions / steps, (double) sum->lwlocks / steps);
	}
	index_clear(&sums);
}
