/*
 * segment.c
 *	  The shared memory of one round.
 */
#include "postgres.h"

#include <unistd.h>

#include "miscadmin.h"

#include "platform/pages.h"
#include "segment/segment.h"

#define LAYOUT ((uint32) (sizeof(Segment) << 16 ^ sizeof(WorkerSlot) << 8 ^ lock_kind_count))
#define SLOT_SIZE WHOLE_LINES(sizeof(WorkerSlot))
#define WAITS_SIZE WHOLE_LINES(sizeof(WaitCounts))

/*
 * A queue starts this far into a cache line, so that the line ends between the
 * count that its receiver writes and the one that its sender writes.
 */
#define QUEUE_SKEW (CACHE_LINE - 32)
#define QUEUE_ROOM(queue_size) WHOLE_LINES(QUEUE_SKEW + (queue_size))

/* Prefetchers pull in neighbouring lines, but stop at this boundary. */
#define PART_ALIGNMENT 4096

static Size
reserve(Size *used, Size size)
{
	Size offset = TYPEALIGN(PART_ALIGNMENT, *used);

	*used = offset + size;
	return offset;
}

/* Each node's locks get whole pages, which may be larger than a part's alignment. */
static void
place_cells(Segment *plan, int side, Size cells_size, Size *used)
{
	SharedSide *mine = &plan->sides[side];
	Size page = mine->lock_node >= 0 ? (Size) sysconf(_SC_PAGESIZE) : 1;

	for (int other = 0; other < side; other++)
		if (plan->sides[other].lock_node == mine->lock_node)
			mine->cells_offset = plan->sides[other].cells_offset;
	if (mine->cells_offset != 0)
		return;
	*used = TYPEALIGN(page, *used);
	mine->cells_offset = reserve(used, TYPEALIGN(page, cells_size));
}

/* Sides with queues of one size share a ring, so neither has better memory. */
static void
place_ring(Segment *plan, int side, Size *used)
{
	SharedSide *mine = &plan->sides[side];

	for (int other = 0; other < side; other++)
		if (plan->sides[other].queues_offset != 0 &&
			plan->sides[other].queue_size == mine->queue_size)
			mine->queues_offset = plan->sides[other].queues_offset;
	if (mine->queues_offset == 0)
		mine->queues_offset = reserve(used, (plan->workers + 1) * QUEUE_ROOM(mine->queue_size));
}

/* Fills in the sides and offsets, and returns the size. */
static Size
plan_layout(Segment *plan, const Side *sides, const int *lock_nodes, Size *size_before_queues)
{
	Size used = sizeof(Segment);
	Size cells_size = 0;
	bool all_plain = true;
	bool any_sampled = false;

	for (int i = 0; i < plan->side_count; i++)
	{
		const Workload *workload = &sides[i].workload;
		SharedSide *shared = &plan->sides[i];

		shared->kind_number = sides[i].lock.kind_number;
		shared->delay_number = (int) (sides[i].lock.delay - spin_delays);
		shared->policy = sides[i].lock.policy;
		shared->lock_node = lock_nodes[i];
		shared->settings = loop_settings(workload);
		shared->queue_size = (Size) workload->queue_size;
		shared->batch = workload->batch;
		cells_size = Max(cells_size, workload->locks * CELL_SIZE(workload->cache_lines));
		all_plain &= shared->settings.plain;
		any_sampled |= workload->sample_waits;
	}

	plan->slots_offset = reserve(&used, plan->workers * SLOT_SIZE);
	plan->nodes_offset = reserve(&used, (plan->workers + 1) * sizeof(QueueNode));
	plan->waits_offset = any_sampled ? reserve(&used, plan->workers * WAITS_SIZE) : 0;
	for (int i = 0; i < plan->side_count; i++)
		place_cells(plan, i, cells_size, &used);
	*size_before_queues = used;

	for (int i = 0; i < plan->side_count; i++)
	{
		/* One form of the loop for all, or its cost would pass for a result. */
		plan->sides[i].settings.plain = all_plain;
		if (sides[i].workload.pattern != PATTERN_TIGHT)
			place_ring(plan, i, &used);
	}
	return used;
}

/*
 * The first side's node gets all but the other nodes' locks.  A segment from
 * min_dynamic_shared_memory, which has an odd handle, must keep no policy of ours.
 */
static void
move_to_nodes(Segment *segment, dsm_segment *mapping, Size size_before_queues)
{
	Size placed = 0;

	for (int side = 0; side < segment->side_count && dsm_segment_handle(mapping) % 2 == 0; side++)
	{
		const SharedSide *shared = &segment->sides[side];
		Size from = side == 0 ? 0 : shared->cells_offset;

		if (shared->lock_node >= 0 && shared->cells_offset > placed)
			move_to_node((char *) segment + from, size_before_queues - from, shared->lock_node);
		placed = Max(placed, shared->cells_offset);
	}
}

Segment *
segment_create(const Side *sides, const int *lock_nodes, int side_count, int workers,
			   dsm_segment **mapping)
{
	Segment plan = {
		.layout = LAYOUT, .workers = workers, .side_count = side_count, .leader_latch = MyLatch};
	Size size_before_queues;
	Segment *segment;

	/* The slack lets us align: the main region's pool is not page-aligned. */
	*mapping =
		dsm_create(plan_layout(&plan, sides, lock_nodes, &size_before_queues) + PART_ALIGNMENT, 0);
	segment = (Segment *) TYPEALIGN(PART_ALIGNMENT, dsm_segment_address(*mapping));

	/* Memory from min_dynamic_shared_memory comes uncleared. */
	memset(segment, 0, size_before_queues);
	*segment = plan;
	move_to_nodes(segment, *mapping, size_before_queues);
	window_init(&segment->window);
	pg_atomic_init_u64(&segment->leader_seen_at, clock_ns());
	pg_atomic_init_u32(&segment->ready, 0);
	pg_atomic_init_u32(&segment->gathered, 0);
	pg_atomic_init_u32(&segment->drained, 0);
	pg_atomic_init_u32(&segment->failure.state, NO_FAILURE);

	for (int side = 0; side < side_count; side++)
		for (int queue = 0; segment_ring_owner(segment, side) == side && queue <= workers; queue++)
			shm_mq_create(segment_queue(segment, side, queue), segment->sides[side].queue_size);
	return segment;
}

Segment *
segment_of(dsm_segment *mapping)
{
	Segment *segment = (Segment *) TYPEALIGN(PART_ALIGNMENT, dsm_segment_address(mapping));

	if (segment->layout != LAYOUT)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the calling session has another build of this library loaded"));
	return segment;
}

WorkerSlot *
segment_slot(Segment *segment, int worker)
{
	Assert(worker >= 0 && worker < segment->workers);
	return (WorkerSlot *) ((char *) segment + segment->slots_offset + worker * SLOT_SIZE);
}

QueueNode *
segment_nodes(Segment *segment)
{
	return (QueueNode *) ((char *) segment + segment->nodes_offset);
}

WaitCounts *
segment_waits(Segment *segment, int worker)
{
	Assert(segment->waits_offset != 0);
	return (WaitCounts *) ((char *) segment + segment->waits_offset + worker * WAITS_SIZE);
}

char *
segment_cell(Segment *segment, int side, uint32 lock)
{
	Assert(side < segment->side_count && lock < segment->sides[side].settings.locks);
	return (char *) segment + segment->sides[side].cells_offset +
		lock * CELL_SIZE(segment->sides[side].settings.cache_lines);
}

/* Queue n leads to worker n, and the last one back to the leader. */
shm_mq *
segment_queue(Segment *segment, int side, int queue)
{
	const SharedSide *shared = &segment->sides[side];

	Assert(shared->queues_offset != 0 && queue <= segment->workers);
	return (shm_mq *) ((char *) segment + shared->queues_offset +
					   queue * QUEUE_ROOM(shared->queue_size) + QUEUE_SKEW);
}

/* The first side that uses this side's ring; -1 if it has none. */
int
segment_ring_owner(Segment *segment, int side)
{
	Size offset = segment->sides[side].queues_offset;

	for (int first = 0; offset != 0 && first <= side; first++)
		if (segment->sides[first].queues_offset == offset)
			return first;
	return -1;
}

/*
 * Lets waiters out of s_lock(), whoever holds the lock.  That is sound because
 * an aborted round's result is thrown away.  Safe in a signal handler.
 */
void
segment_force_locks_free(Segment *segment, int side, const LockKind *kind)
{
	Assert(window_phase(&segment->window) == PHASE_ABORTED);
	for (uint32 lock = 0; lock < segment->sides[side].settings.locks; lock++)
		kind->force_free(segment_cell(segment, side, lock));
}

void
segment_wake_workers(Segment *segment)
{
	for (int worker = 0; worker < segment->workers; worker++)
	{
		WorkerSlot *slot = segment_slot(segment, worker);

		if (slot->pid != 0)
		{
			pg_read_barrier();
			SetLatch(slot->latch);
		}
	}
}
