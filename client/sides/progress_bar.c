/*
 * progress_bar.c
 *	  How far an experiment has got, where standard error is a terminal.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "sides/progress_bar.h"
#include "support/values.h"
#include "platform/clock.h"

#define BAR_WIDTH 40

void
show_progress(const Experiment *experiment)
{
	int64 now = clock_ns();
	char bar[BAR_WIDTH + 1] = {0};
	double done_ns;
	double left_ns;
	char *time_left;

	if (experiment == NULL || experiment->began_at == 0 || !isatty(STDERR_FILENO))
		return;
	done_ns = (double) (now - experiment->began_at);
	left_ns = (double) Max(experiment->expected_end - now, 1);
	memset(bar, '#', (size_t) (BAR_WIDTH * done_ns / (done_ns + left_ns)));
	time_left = format_duration(left_ns / NANOS_PER_SEC);
	fprintf(stderr, "\r[%-*s] %s left\033[K", BAR_WIDTH, bar, time_left);
	pg_free(time_left);
}

void
clear_progress(const Experiment *experiment)
{
	if (experiment != NULL && isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
}
