/*
 * two_servers.c
 *	  One round of a lock on two servers, which take short turns.
 *
 * Workers never outlive the SQL call that leads them, and starting them for
 * every slice would take longer than the slice.  So each server gets one call
 * for the whole round, with a timetable on the monotonic clock that says when
 * it runs and when it stays idle.
 *
 * A server cannot tell when the other has finished a slice, so the timetable
 * leaves gaps.  They are learnt from round to round.  A round in which the two
 * got badly in each other's way measured neither, and is run again.
 */
#include "postgres_fe.h"

#include "platform/clock.h"
#include "sides/sides.h"

#define FIRST_LEAD_NS(workers) (30 * NANOS_PER_MS + 2 * NANOS_PER_MS * (workers))
#define FIRST_GAP_NS(workers) (2 * NANOS_PER_MS + NANOS_PER_MS * (workers))
#define LEAST_GAP_NS (300 * NANOS_PER_US)
#define SPARE_LEAD_NS (4 * NANOS_PER_MS)

#define MOST_TRIES 4
#define RUINOUS_OVERLAP_SHARE 10

/* On one machine this is about 0.  Across two it lets them keep a timetable all the same. */
void
read_clock_offset(Session *session)
{
	int64 quickest_ns = PG_INT64_MAX;

	for (int attempt = 0; attempt < 5; attempt++)
	{
		int64 before = clock_ns();
		PGresult *answer = require_rows(session, "SELECT spinlock_clock()", NO_PARAMETERS);
		int64 took_ns = clock_ns() - before;

		if (took_ns < quickest_ns)
			session->clock_offset_ns =
				strtoll(PQgetvalue(answer, 0, 0), NULL, 10) - before - took_ns / 2;
		quickest_ns = Min(quickest_ns, took_ns);
		PQclear(answer);
	}

	/* Within the error of that, it is our own clock. */
	if (llabs(session->clock_offset_ns) < quickest_ns)
		session->clock_offset_ns = 0;
}

/* The server's own side becomes its side 0, and the lead time a slice of nobody's. */
static bool
send_own_part(Session *session, int side, const Contest *contest, const RoundPlan *plan,
			  const Timetable *timetable, int64 now)
{
	Contest own = {1, {contest->locks[side]}, {contest->workloads[side], contest->workloads[side]}};
	RoundPlan part = *plan;
	int64 at = now + session->clock_offset_ns + timetable->lead_ns;
	bool sent;

	part.operations_before[0] = plan->operations_before[side];
	part.slices = palloc(++part.slice_count * sizeof(Slice));
	part.slices[0] = (Slice){OTHER_SERVER, .ends_at = at};
	for (int i = 1; i < part.slice_count; i++)
	{
		Slice *slice = &part.slices[i];

		*slice = plan->slices[i - 1];
		slice->side = slice->side == side ? 0 : OTHER_SERVER;
		slice->ends_at = at += slice->settle_ns + slice->measure_ns + timetable->gap_ns;
	}
	sent = send_lock_round(session, &own, &part);
	pfree(part.slices);
	return sent;
}

/* Returns false if the round was ruined. */
bool
learn_timetable(Timetable *timetable, const Measurement by_side[2], bool trial)
{
	const Tally *one = &by_side[0].tally;
	const Tally *other = &by_side[1].tally;
	int64 early_ns = Min(one->early_ns, other->early_ns);
	int64 lead_ns = 3 * (timetable->lead_ns - early_ns) / 2 + SPARE_LEAD_NS;
	int64 gap_ns =
		LEAST_GAP_NS + 2 * Max(one->handover_ns / one->slices, other->handover_ns / other->slices);

	/*
	 * Each is quick to grow and slow to shrink, but the gap before the trial was
	 * only a guess.  A late start says nothing about gaps.
	 */
	timetable->lead_ns = Max(lead_ns, (timetable->lead_ns + lead_ns) / 2);
	if (early_ns >= 0)
		timetable->gap_ns =
			Max(Min(gap_ns, 2 * timetable->gap_ns), trial ? 0 : (timetable->gap_ns + gap_ns) / 2);
	return early_ns >= 0 &&
		RUINOUS_OVERLAP_SHARE * (one->overlap_ns + other->overlap_ns) <
		one->elapsed_ns + other->elapsed_ns;
}

bool
run_two_server_round(Session *sessions[2], const Contest *contest, const RoundPlan *plan,
					 Timetable *timetable, Measurement *by_side)
{
	if (timetable->lead_ns == 0)
		*timetable =
			(Timetable){FIRST_LEAD_NS(plan->row->workers), FIRST_GAP_NS(plan->row->workers)};

	for (int tries = 1;; tries++)
	{
		int64 now = clock_ns();

		/* After a failure, the other server stops when we exit. */
		for (int side = 0; side < 2; side++)
			if (!send_own_part(sessions[side], side, contest, plan, timetable, now))
				return false;
		for (int side = 0; side < 2; side++)
			if (!finish_lock_round(sessions[side], 1, &by_side[side]))
				return false;
		if (learn_timetable(timetable, by_side, plan->trial) || tries == MOST_TRIES)
			return true;
	}
}
