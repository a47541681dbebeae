/*
 * rw_mask_add.h
 *	  Adds to the word if the masked bits are clear, and else leaves it alone.
 *	  Does the 2017 proposal for LWLocks on POWER help, and does it hurt elsewhere?
 *
 * Ordering: full barriers on success.  On POWER they are those of the server's
 * CAS, sync before and lwsync after, so that only the loop differs.
 */
#include "locks/parts/rw_word.h"

#define LOCK_DESCRIPTION "reader/writer spinlock that adds if the masked bits are clear"

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
#ifdef __powerpc__
	uint32 word;
	uint32 conflicts;

	__asm__ volatile("	sync\n"
					 "1:	lwarx	%[word],0,%[address],1\n"
					 "	and.	%[conflicts],%[word],%[mask]\n"
					 "	bne		2f\n"
					 "	add		%[word],%[word],%[share]\n"
					 "	stwcx.	%[word],0,%[address]\n"
					 "	bne		1b\n"
					 "2:	lwsync\n"
					 : [word] "=&r"(word), [conflicts] "=&r"(conflicts), "+m"(lock->state.value)
					 : [address] "r"(&lock->state.value), [mask] "r"(RW_CONFLICTS(shared)),
					   [share] "r"(RW_SHARE(shared))
					 : "memory", "cc");
	return conflicts == 0;
#else
	uint32 seen = pg_atomic_read_u32(&lock->state);

	while ((seen & RW_CONFLICTS(shared)) == 0)
		if (pg_atomic_compare_exchange_u32(&lock->state, &seen, seen + RW_SHARE(shared)))
			return true;
	return false;
#endif
}
