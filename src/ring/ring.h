/*
 * ring.h
 *	  The ring of queues behind test_spinlock_contention() and its pipelined form.
 *
 * This is test_shm_mq with a spinlock.  The calling backend and N background workers form a ring
 * of N + 1 shm_mq queues.  The caller sends copies of one message and receives them again.  For
 * each message, a worker takes the one shared lock, adds one to a counter, releases the lock and
 * sends the message on.  Read the files in this order:
 *
 *	ring.c		the caller: starts the workers, sends and receives, and checks the counter
 *	worker.c	a worker's main function
 *	hop.h		what a worker does with each message, which is compiled once for each kind of lock
 *	queues.h	a process's two queues
 *
 * The lock that the functions use by default is the server's own; see locks/s_lock.h.
 *
 * Unlike test_shm_mq, we must watch the workers.  One that waits in s_lock() ignores interrupts,
 * and PANICs the cluster if it starves.  launch/ starts and guards them, for all kinds of runs.
 */
#ifndef RING_RING_H
#define RING_RING_H

#include "locks/kinds.h"

typedef struct Ring
{
	Size queue_size;
	const char *message;
	int messages; /* so many copies of it go round */
	int workers;
	bool is_pipelined; /* the ring is kept full; otherwise one message is under way at a time */
	bool verifies; /* that each message comes back unchanged */
	NamedLock lock;
} Ring;

/* Returns the nanoseconds from the first message sent to the last one back. */
extern int64 time_ring(const Ring *ring);

/* PGDLLEXPORT is empty before PostgreSQL 16. */
extern __attribute__((visibility("default"))) void
test_spinlock_contention_ring_worker(Datum segment_handle);

#endif /* RING_RING_H */
