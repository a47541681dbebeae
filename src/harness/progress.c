/*
 * progress.c
 *	  Notices that tell a psql user how far a long call has got.
 */
#include "postgres.h"

#include "harness/progress.h"
#include "platform/clock.h"

#define LEAST_NOTICE_GAP_NS (5 * NANOS_PER_SEC)
#define MOST_NOTICES 50

static double total_ns;
static int64 done_ns;
static int64 began_at;
static int64 reported_at;

/* Every call that runs workers starts here; 0 stands for an unknown length. */
void
progress_begin(double measuring_ns)
{
	total_ns = measuring_ns;
	done_ns = 0;
	began_at = reported_at = clock_ns();
}

void
progress_add(int64 measured_ns)
{
	done_ns += measured_ns;
}

void
progress_report(int64 now, int64 under_way_ns)
{
	double share;

	if (total_ns <= LEAST_NOTICE_GAP_NS ||
		(double) (now - reported_at) < Max(LEAST_NOTICE_GAP_NS, total_ns / MOST_NOTICES))
		return;
	share = (double) (done_ns + under_way_ns) / total_ns;
	if (share <= 0 || share >= 1)
		return;
	reported_at = now;
	ereport(NOTICE,
			errmsg("%.0f%% measured, about %.0f s left", 100 * share,
				   (double) (now - began_at) / NANOS_PER_SEC * (1 - share) / share));
}
