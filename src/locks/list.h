/*
 * list.h
 *	  The lock kinds.  Each line stands for the header of that name; the
 *	  Makefile reads this list too.
 */
LOCK_KIND(s_lock)
LOCK_KIND(twin)
LOCK_KIND(tas)
LOCK_KIND(ttas)
LOCK_KIND(ttas_always)
LOCK_KIND(ttas_capped)
LOCK_KIND(cas)
LOCK_KIND(c11)
LOCK_KIND(backoff)
LOCK_KIND(brief)
LOCK_KIND(ticket)
LOCK_KIND(mcs)
LOCK_KIND(futex)
LOCK_KIND(handoff)
LOCK_KIND(lwlock)
LOCK_KIND(rw_cas)
LOCK_KIND(rw_mask_add)
LOCK_KIND(rw_fetch_add)
LOCK_KIND(atomic)
LOCK_KIND(none)
LOCK_KIND(broken)
