/*
 * signals.c
 *	  Keeping signals and closed descriptors from costing the user a result.
 */
#include "postgres_fe.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/signals.h"

volatile sig_atomic_t interrupted = false;

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

/* A closed pipe and a file size limit raise these, which end a process unless ignored. */
static const int write_failures[] = {SIGPIPE, SIGXFSZ};

/* Makes a write that cannot be done an ordinary error. */
void
guard_output(void)
{
	for (size_t i = 0; i < lengthof(write_failures); i++)
		signal(write_failures[i], SIG_IGN);

	/* Else the next socket would get that number, and our text with it. */
	for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
		if (fcntl(standard, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != standard)
			exit_with_error();
}

static void
note_interrupt(int signal_number)
{
	interrupted = true;
}

/* Under nohup, a lost terminal must end neither us nor our children. */
static void
set_interrupt_handlers(void (*handler)(int))
{
	for (size_t i = 0; i < lengthof(interrupts); i++)
	{
		struct sigaction before;

		sigaction(interrupts[i], NULL, &before);
		if (interrupts[i] != SIGHUP || before.sa_handler != SIG_IGN)
			sigaction(interrupts[i],
					  &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
	}
}

/* From here on, a signal lets us end the server's work and save our rows. */
void
catch_interrupts(void)
{
	set_interrupt_handlers(note_interrupt);
}

/* For a child process. */
void
restore_signals(void)
{
	set_interrupt_handlers(SIG_DFL);
	for (size_t i = 0; i < lengthof(write_failures); i++)
		signal(write_failures[i], SIG_DFL);
}
