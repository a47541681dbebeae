/*
 * progress.c
 *	  Notices that tell a psql user how far a long call has got.
 */
#include "postgres.h"

#include "leader/progress.h"
#include "platform/clock.h"

#define LEAST_NOTICE_GAP_NS (5 * NANOS_PER_SEC)
#define MOST_NOTICES 50

static int64 began_at;
static int64 expected_end;
static int64 reported_at;

/* Every call that runs workers starts here.  It is silent until it expects an end. */
void
progress_begin(void)
{
	began_at = reported_at = clock_ns();
	expected_end = 0;
}

void
progress_expect_end(int64 at)
{
	expected_end = at;
}

void
progress_report(int64 now)
{
	int64 length_ns = expected_end - began_at;

	if (now >= expected_end ||
		now - reported_at < Max(LEAST_NOTICE_GAP_NS, length_ns / MOST_NOTICES))
		return;
	reported_at = now;
	ereport(NOTICE,
			errmsg("%.0f%% measured, about %.0f s left",
				   100 * (double) (now - began_at) / (double) length_ns,
				   (double) (expected_end - now) / NANOS_PER_SEC));
}
