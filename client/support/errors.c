/*
 * errors.c
 *	  Error messages.  PostgreSQL's logging has no hints before 15, and its
 *	  pg_fatal() exits with 1, which to git bisect is a verdict.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "support/errors.h"

void
tell(const char *level, const char *format, ...)
{
	int saved_errno = errno;
	va_list arguments;

	/* A progress bar may be on this line. */
	fprintf(stderr, "%sspinbench: %s%s", isatty(STDERR_FILENO) ? "\r\033[K" : "",
			level ? level : "", level ? ": " : "");
	errno = saved_errno;
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
}

const char *help_command = "spinbench";

void
point_to_help(void)
{
	tell("hint", "Try \"%s --help\" for more information.", help_command);
}

static int exit_status = EXIT_ERROR;

static void
exit_with_own_status(void)
{
	if (fflush(NULL) != 0 && exit_status != EXIT_INTERRUPTED)
		exit_status = EXIT_ERROR;
	_exit(exit_status);
}

/* PostgreSQL's libraries exit with 1 if they run out of memory.  To be called first of all. */
void
guard_exit_status(void)
{
	atexit(exit_with_own_status);
}

void
leave(int status)
{
	exit(exit_status = status);
}
