/*
 * wait.h
 *	  How our locks wait: the server's sleep policy with a delay of choice.
 *
 * perform_spin_delay() will not do.  It always runs the server's SPIN_DELAY,
 * and it ends a long wait with a PANIC.
 */
#ifndef LOCKS_WAIT_H
#define LOCKS_WAIT_H

#include "platform/compiler.h"

/* As in s_lock.c. */
#define FIRST_SPINS_PER_DELAY 100

typedef struct WaitPolicy
{
#define POLICY_FIELD(name, ...) int name;
#include "locks/policy_fields.h"
#undef POLICY_FIELD
} WaitPolicy;

/* A waiter's place in a queue lock, alone in its cache line. */
typedef union QueueNode
{
	struct
	{
		uint32 next; /* the successor's number, or 0 */
		uint32 waiting;
	} link;
	char padding[CACHE_LINE];
} QueueNode;

typedef struct SpinWait SpinWait;

/* One process's dealings with one lock kind. */
typedef struct LockWaiter
{
	void (*spin)(SpinWait *wait); /* one turn with the chosen delay */
	int spins_per_delay;
	bool spins_fixed;
	uint32 number; /* from 1; indexes nodes */
	QueueNode *nodes;
	uint32 *cpu_futexes;
	WaitPolicy policy;
	uint64 random;
	void (*leave_if_told)(void); /* does not return if the run is over */
} LockWaiter;

/* One wait.  Start it with spin_begin(). */
struct SpinWait
{
	int spins;
	int sleeps;
	int sleep_us;
	int attempts; /* for the lock's own use */
	LockWaiter *waiter;
	void (*give_up_cpu)(SpinWait *wait); /* after spins_per_delay turns */
};

extern uint32 lock_sleep_event;

/* Whose timed loop is running, for code that cannot be passed it. */
extern LockWaiter *running_waiter;

extern void sleep_like_server(SpinWait *wait);
extern void yield_cpu(SpinWait *wait);
extern void sleep_us(long microseconds);

static ALWAYS_INLINE SpinWait
spin_begin(LockWaiter *me, void (*give_up_cpu)(SpinWait *))
{
	return (SpinWait){.waiter = me, .give_up_cpu = give_up_cpu};
}

static ALWAYS_INLINE void
spin_once(SpinWait *wait)
{
	wait->waiter->spin(wait);
}

/* Adapts spins_per_delay as the server does, and returns the sleeps. */
static ALWAYS_INLINE int
spin_end(SpinWait *wait)
{
	LockWaiter *me = wait->waiter;

	if (me->spins_fixed)
		return wait->sleeps;
	if (wait->sleeps == 0)
	{
		if (me->spins_per_delay < me->policy.max_spins)
			me->spins_per_delay = Min(me->spins_per_delay + 100, me->policy.max_spins);
	}
	else if (me->spins_per_delay > me->policy.min_spins)
		me->spins_per_delay--;
	return wait->sleeps;
}

#endif /* LOCKS_WAIT_H */
