/*
 * slices.c
 *	  A worker's part in each slice.  segment/window.h describes the phases.
 *
 * Reading the clock after every operation would cost more than many operations
 * do.  So the worker gives the timed loop a stint, a number of operations that
 * lasts some tens of microseconds.  Between stints it keeps time, takes its
 * tallies and serves interrupts.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgstat.h"

#include "platform/affinity.h"
#include "platform/usage.h"
#include "worker/worker.h"

/* A stint should last between this and three times this. */
#define SHORTEST_STINT_NS (25 * NANOS_PER_US)
#define LARGEST_STINT (1 << 20)

/* Between quick slices a worker spins, as waking it would take as long as a slice. */
#define LONGEST_SPIN_NS (2 * NANOS_PER_MS)

/* A latch's timeout is only as exact as this. */
#define LATCH_SLACK_NS (2 * NANOS_PER_MS)

/* A worker's place in the slice that is under way. */
typedef struct SliceWork
{
	Participant *me;
	OwnSlice slice;
	Phase phase; /* the last that it has seen */
	uint32 answered_roll; /* the control word's CONTROL_NEW_ROLL as it last answered */
	int64 operations; /* in all phases */
	int64 measured_operations;
	Tally usage; /* the kernel's counts: first as a reading, and in the end as a difference */
} SliceWork;

static void
note_phase(SliceWork *work, Phase phase)
{
	Participant *me = work->me;

	/* A slow worker may miss phases, and the operation is told of the measured one all the same. */
	if (work->phase < PHASE_MEASURE && phase > PHASE_MEASURE)
		note_phase(work, PHASE_MEASURE);

	/* The kernel takes microseconds to answer, so a quick slice asks before it begins. */
	if (phase == PHASE_MEASURE && !work->slice.quick)
	{
		work->usage = own_usage();
		me->stint = 1;
	}
	if (me->side->operation->note_phase != NULL)
		me->side->operation->note_phase(me, work->phase, phase);
	work->phase = phase;
}

/* Stints are odd, so that their first operations do not fall into step with what a path does every 2^n steps. */
static uint32
next_stint(uint32 stint, uint32 made, int64 took_ns)
{
	if (took_ns > 3 * SHORTEST_STINT_NS)
		return Max(stint / 2, 1);
	if (took_ns < SHORTEST_STINT_NS && made == stint)
		return Min(2 * stint + 1, LARGEST_STINT);
	return stint;
}

/*
 * Unless the workload asks for all waits to be timed, only that of a stint's first
 * operation is, and it stands for the whole stint.  That costs next to nothing, and
 * still gives every round its percentiles.
 */
static uint32
spend_stint(Participant *me, uint32 stint)
{
	uint32 (*repeat)(Participant *, uint32) = me->side->operation->repeat;
	uint32 control = me->control_seen;
	uint32 made;

	if (me->side->workload.sample_waits)
	{
		me->timing_weight = 1;
		return repeat(me, stint);
	}
	me->timing_weight = stint;
	made = repeat(me, 1);
	me->timing_weight = 0;
	if (made == 1 && stint > 1 && pg_atomic_read_u32(&my.segment->window.control) == control)
		made += repeat(me, stint - 1);
	return made;
}

/* A lock's release that forgets RESUME_INTERRUPTS() would make this process impossible to end. */
static void
check_interrupts_allowed(const Participant *me)
{
	if (unlikely(InterruptHoldoffCount != 0))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("lock \"%s\" left interrupts held off", me->side->name));
}

/* Runs one stint, and moves the slice on if its time is up.  Returns the time. */
static int64
work_a_while(SliceWork *work, int64 now)
{
	Participant *me = work->me;
	Window *window = &my.segment->window;
	uint32 made;

	me->stint_began_at = now;
	made = spend_stint(me, me->stint);
	work->operations += made;
	if (phase_is_measured(work->phase))
		work->measured_operations += made;
	if (work->measured_operations > 0 && !window->has_operation)
		window->has_operation = true;

	now = clock_ns();
	me->stint = next_stint(me->stint, made, now - me->stint_began_at);
	if (window_overdue_phase(window, now) == work->phase)
	{
		window_advance(window, work->phase);

		/* The leader wakes whoever still sleeps in the lock, so that the slice can end. */
		if (window_phase(window) == PHASE_DRAIN &&
			(!work->slice.quick || work->phase == PHASE_ROLL_CALL))
			SetLatch(my.segment->leader_latch);
	}
	check_interrupts_allowed(me);
	attend();
	check_leader(now);
	return now;
}

static void
work_until_drained(SliceWork *work)
{
	Window *window = &my.segment->window;
	int64 now = clock_ns();

	for (;;)
	{
		uint32 control = work->me->control_seen = pg_atomic_read_u32(&window->control);

		if (CONTROL_PHASE(control) != work->phase)
			note_phase(work, CONTROL_PHASE(control));
		if (work->phase >= PHASE_DRAIN)
			return;

		if (work->phase == PHASE_ROLL_CALL && (control & CONTROL_NEW_ROLL) != work->answered_roll)
		{
			work->answered_roll = control & CONTROL_NEW_ROLL;
			window_answer_roll_call(window, my.segment->workers);
		}
		else if (control & CONTROL_STAND_BACK)
		{
			sleep_at_gate(1000);
			now = clock_ns();
		}
		else
			now = work_a_while(work, now);
	}
}

static void
add_to_side(SliceWork *work)
{
	Tally used = own_usage();

	add_tally(&used, &work->usage, -1);
	used.operations = work->measured_operations;
	my.slot->in_slice = used;

	/* A quick slice's readings take in its unmeasured phases too. */
	if (work->slice.quick && work->operations > 0)
		used.cpu_ns = (int64) ((double) used.cpu_ns * (double) work->measured_operations /
							   (double) work->operations);
	add_tally(&work->me->measured, &used, 1);
}

/* pg_stat_activity shows the side, and the server logs it if we crash. */
static void
take_side(Participant *me)
{
	static const Participant *reported = NULL;
	int cpu = segment_side_workers(my.segment, me->side_number)[my.number].cpu;

	if (!pin_to_cpu(cpu))
		ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR), errmsg("could not pin to CPU %d: %m", cpu));
	if (me != reported)
		pgstat_report_activity(STATE_RUNNING, me->side->name);
	reported = my.running = me;
	me->stint = Max(me->stint, 1);
}

static void
sleep_until(int64 until)
{
	for (int64 left_ns; (left_ns = until - clock_ns()) > 0;)
	{
		if (left_ns > 2 * LATCH_SLACK_NS)
			sleep_at_gate((long) Min((left_ns - LATCH_SLACK_NS) / NANOS_PER_MS, 1000));
		else
			pg_usleep((long) (left_ns / NANOS_PER_US) + 1);
	}
}

static void
work_slice(void)
{
	Window *window = &my.segment->window;
	Participant *me = &my.sides[window->slice.side];
	SliceWork work = {me, window->slice, PHASE_GATHER, .answered_roll = CONTROL_NEW_ROLL};

	take_side(me);
	sleep_until(work.slice.starts_at);
	CALL_OPERATION(enter_slice, me);
	if (work.slice.quick)
		work.usage = own_usage();

	/* Where the leader works too, being ready is not yet being at work, and the leader decides. */
	if (arrive(&window->gathered, my.segment->workers))
	{
		if (me->side->operation->lead == NULL)
			window_advance(window, PHASE_GATHER);
		else
			SetLatch(my.segment->leader_latch);
	}
	work_until_drained(&work);
	if (!work.slice.warm_up)
		add_to_side(&work);
	CALL_OPERATION(leave_slice, me);
	attend();
	my.slot->left_at = clock_ns();
	drain_slice(my.sides);
}

/* Waits until a slice after the one of that number has been opened, or there are no more. */
static void
await_slice_after(int number)
{
	Segment *segment = my.segment;
	Window *window = &segment->window;
	const OwnSlice *last = number > 0 ? &segment_slices(segment)[number - 1] : NULL;

	/* Another server has our CPU until our next slice, so we must not spin. */
	if (last != NULL && number < segment->slice_count)
		sleep_until(last[1].starts_at);
	if (last != NULL && last->quick && (number < segment->slice_count || last->starts_at == 0))
		for (int64 until = clock_ns() + LONGEST_SPIN_NS;
			 window_slice_number(window) == number && clock_ns() < until;)
			;
	if (window_slice_number(window) != number)
		return;

	pg_atomic_fetch_add_u32(&segment->sleepers, 1);
	while (window_slice_number(window) == number)
		sleep_at_gate(1000);
	pg_atomic_fetch_sub_u32(&segment->sleepers, 1);
}

/* Returns after the round's last slice. */
void
work_slices(void)
{
	for (int number = 0;;)
	{
		await_slice_after(number);
		number = window_slice_number(&my.segment->window);
		pg_read_barrier();
		attend();
		if (number > my.segment->slice_count)
			break;
		work_slice();
	}

	/* Reporting and exiting would disturb another server's last slice. */
	sleep_until(my.segment->timetable_ends_at);
}
