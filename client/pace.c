/*
 * pace.c
 *	  How long a command takes.
 *
 * Under a time budget each step's duration is worked out anew from the time
 * left.  It never depends on a result, so it cannot bias a verdict.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "errors.h"
#include "pace.h"
#include "platform/clock.h"

#define BAR_WIDTH 40
#define LONGEST_DURATION (24 * 3600.0)

volatile sig_atomic_t interrupted = false;

static StepCost *steps;
static int step_count;
static int next_step;
static double began_at;
static double deadline; /* 0 without a budget */
static double expected_end;
static double least;
static double most;

double
seconds_now(void)
{
	return (double) clock_ns() / NANOS_PER_SEC;
}

static void
note_interrupt(SIGNAL_ARGS)
{
	interrupted = true;
}

/* The budget covers connecting too. */
void
pace_start_clock(void)
{
	began_at = seconds_now();
}

void
pace_plan_step(StepCost cost)
{
	steps = pg_realloc(steps, (step_count + 1) * sizeof(StepCost));
	steps[step_count++] = cost;
}

static StepCost
cost_left(void)
{
	StepCost sum = {0};

	for (int i = next_step; i < step_count; i++)
	{
		sum.stretch += steps[i].stretch;
		sum.fixed_seconds += steps[i].fixed_seconds;
	}
	return sum;
}

static double
duration_that_fits(void)
{
	StepCost left = cost_left();
	double fitting = (deadline - seconds_now() - left.fixed_seconds) / left.stretch;

	return deadline == 0 ? most : Min(fitting, most);
}

/* A budget is used up, unless --duration asks for less. */
void
pace_begin(const Options *options, double usual_duration, double least_duration)
{
	StepCost all = cost_left();

	least = least_duration;
	most = options->time_budget > 0 ? LONGEST_DURATION : Max(usual_duration, least);
	if (options->duration > 0)
		most = options->duration;
	if (most < least || most > LONGEST_DURATION)
		fail("--duration must be from %gs to 24h for %s", least,
			 options->rounds > 0 ? psprintf("%d --rounds", options->rounds) : "this command");
	if (options->time_budget > 0)
		deadline = began_at + options->time_budget;
	if (duration_that_fits() < least)
		fail("--time-budget is too short: this needs at least %s",
			 format_duration(seconds_now() - began_at + all.fixed_seconds + all.stretch * least));
	tell(NULL, "this will take about %s",
		 format_duration(all.fixed_seconds + all.stretch * duration_that_fits()));
	if (options->dry_run)
		exit(EXIT_SUCCESS);

	/* From here on, a signal lets us cancel the server's work and save our rows. */
	pqsignal(SIGINT, note_interrupt);
	pqsignal(SIGTERM, note_interrupt);
	pqsignal(SIGHUP, note_interrupt);
}

/* Returns the duration for the step that now begins. */
double
pace_next_step(void)
{
	StepCost left = cost_left();
	double duration = duration_that_fits();

	duration = Max(duration, least);
	expected_end = seconds_now() + left.fixed_seconds + left.stretch * duration;
	next_step++;
	return duration;
}

void
pace_show(void)
{
	double now = seconds_now();
	double left = Max(expected_end - now, 0);
	char bar[BAR_WIDTH + 1] = {0};
	char *time_left;

	if (next_step == 0 || !isatty(STDERR_FILENO))
		return;
	memset(bar, '#', (size_t) (BAR_WIDTH * (now - began_at) / (now - began_at + left)));
	time_left = format_duration(left);
	fprintf(stderr, "\r[%-*s] %d/%d, %s left\033[K", BAR_WIDTH, bar, next_step, step_count,
			time_left);
	pg_free(time_left);
}

void
pace_end(void)
{
	if (next_step > 0 && isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
}
