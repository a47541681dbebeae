/*
 * worker.c
 *	  A background worker's part in a ring.
 */
#include "postgres.h"

#include "storage/ipc.h"

#include "launch/attach.h"
#include "ring/queues.h"
#include "ring/ring.h"

/* A worker that never has to wait for a message serves interrupts after so many. */
#define HOPS_BETWEEN_INTERRUPTS 1024

void
test_spinlock_contention_ring_worker(Datum segment_handle)
{
	dsm_segment *mapping = attach_to_segment(segment_handle);
	Segment *segment = my.segment;
	NamedLock lock = find_lock(segment_part(segment, segment->sides[0].name_offset));
	Contender me = {.cells = segment_part(segment, segment->locks.offset)};

	connect_worker();
	join_lock(&me, &lock, &(LoopSettings){0}, segment, my.number);
	lock.kind->set_spins(lock.kind->first_spins);
	me.ring = ring_join(segment, mapping, 0, my.number);
	guard_start(me.wait_number, escape_if_need_be);
	report_ready();

	/* Receiving fails once the process before us has left the ring. */
	while (ring_await_message(me.ring))
	{
		/* The watchdog asks all others to leave the lock alone while a worker starves. */
		me.control_seen = read_control(me.control);
		if (me.control_seen & CONTROL_STAND_BACK)
			sleep_at_gate(100);
		else if (CONTROL_PHASE(me.control_seen) < PHASE_FINISHED)
			(void) lock.kind->pass_messages(&me, HOPS_BETWEEN_INTERRUPTS);
		attend();
	}
	proc_exit(0);
}
