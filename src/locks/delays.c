/*
 * delays.c
 *	  One turn of a wait loop for each spin delay.
 *
 * Each has the shape of perform_spin_delay(): a call, the delay and a count.
 */
#include "postgres.h"

#include <float.h>

#include "storage/spin.h"

#include "build_facts.h"
#include "locks/delays.h"
#include "platform/clock.h"
#include "platform/cpu_features.h"

static pg_noinline void
out_of_spins(SpinWait *wait)
{
	wait->spins = 0;
	wait->waiter->leave_if_told();
	wait->give_up_cpu(wait);
}

#define DEFINE_SPIN(name, delay) \
	static SHARED_TIMED_FUNCTION void spin_with_##name(SpinWait *wait) \
	{ \
		delay; \
		if (unlikely(++wait->spins >= wait->waiter->spins_per_delay)) \
			out_of_spins(wait); \
	}

#if HAVE_SPIN_DELAY
DEFINE_SPIN(default, SPIN_DELAY())
#else
#define spin_with_default NULL
#endif
DEFINE_SPIN(none, (void) 0)

#if defined(__x86_64__) || defined(__i386__)
DEFINE_SPIN(pause, __asm__ volatile("pause"))
#else
#define spin_with_pause NULL
#endif

#ifdef __aarch64__
DEFINE_SPIN(isb, __asm__ volatile("isb"))
DEFINE_SPIN(yield, __asm__ volatile("yield"))
/* Spelt as a number, so that the assembler needs no -march option. */
DEFINE_SPIN(sb, __asm__ volatile(".inst 0xd50330ff"))
#else
#define spin_with_isb NULL
#define spin_with_yield NULL
#define spin_with_sb NULL
#endif

#ifdef __powerpc64__
/*
 * Low thread priority, then back before the lock may be won.  Linux runs user
 * code at "medium low".  The kernel's own way back, to "medium", would leave the
 * worker ahead of its core's other threads, also in the other side's slices.
 */
DEFINE_SPIN(hmt_low, __asm__ volatile("or 1,1,1\n\tor 6,6,6"))
#else
#define spin_with_hmt_low NULL
#endif

static bool
sb_is_present(void)
{
	return cpu_has_sb();
}

const SpinDelay spin_delays[] = {
	{"default", spin_with_default, NULL}, {"none", spin_with_none, NULL},
	{"pause", spin_with_pause, NULL},	  {"isb", spin_with_isb, NULL},
	{"yield", spin_with_yield, NULL},	  {"sb", spin_with_sb, sb_is_present},
	{"hmt_low", spin_with_hmt_low, NULL}, {NULL, NULL, NULL},
};

bool
delay_is_available(const SpinDelay *delay)
{
	return delay->spin != NULL && (delay->cpu_has_it == NULL || delay->cpu_has_it());
}

/* The time of one turn, call and count included; the best of several tries. */
double
delay_cost_ns(const SpinDelay *delay)
{
	const int turns = 20000;
	LockWaiter waiter = {.spin = delay->spin, .spins_per_delay = PG_INT32_MAX};
	double best = DBL_MAX;

	for (int attempt = 0; attempt < 7; attempt++)
	{
		SpinWait wait = spin_begin(&waiter, NULL);
		int64 start = clock_ns();
		double cost;

		for (int i = 0; i < turns; i++)
			spin_once(&wait);
		cost = (double) (clock_ns() - start) / turns;
		best = Min(best, cost);
	}
	return best;
}
