/*
 * rw_mask_add.h
 *	  Adds to the word if the masked bits are clear, and else leaves it alone.
 *	  Does the proposal in "LWLock optimization for multicore Power machines"
 *	  help there, and does it hurt elsewhere?
 *
 * Ordering: full barriers on success.  On POWER the barriers and the lock hint
 * are those of the server's CAS, so that only the loop differs.
 */
#include "compat.h"
#include "locks/parts/rw_word.h"

#define LOCK_DESCRIPTION "reader/writer spinlock that adds if the masked bits are clear"

static ALWAYS_INLINE bool
lock_first_attempt(Lock *lock, bool shared)
{
#ifdef __powerpc__
	uint32 word;
	uint32 conflicts;

	__asm__ volatile("	sync\n"
					 "1:	lwarx	%[word],0,%[address]" POWER_CAS_HINT "\n"
					 "	and.	%[conflicts],%[word],%[mask]\n"
					 "	bne		2f\n"
					 "	add		%[word],%[word],%[share]\n"
					 "	stwcx.	%[word],0,%[address]\n"
					 "	bne		1b\n"
					 "2:	" POWER_CAS_BARRIER "\n"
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
