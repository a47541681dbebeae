/*
 * child.c
 *	  Running another program, with no shell in between.
 */
#include "postgres_fe.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "errors.h"
#include "pace.h"

#define MEANWHILE_MS 50

/* Input goes through a file, so that neither side can block the other. */
static pid_t
start_child(const Child *child, int output)
{
	FILE *input = tmpfile();
	pid_t pid = -1;

	if (input != NULL && fputs(child->input ? child->input : "", input) >= 0 &&
		fseek(input, 0, SEEK_SET) == 0)
		pid = fork();
	if (pid == 0)
	{
		dup2(fileno(input), STDIN_FILENO);
		dup2(output, STDOUT_FILENO);
		execvp(child->arguments[0], (char *const *) child->arguments);
		_exit(127);
	}
	if (input != NULL)
		fclose(input);
	return pid;
}

/* False if we ended it. */
static bool
collect_output(const Child *child, pid_t pid, int from_child, StringInfo output)
{
	for (;;)
	{
		struct pollfd pipe_end = {.fd = from_child, .events = POLLIN};
		char buffer[8192];

		if (poll(&pipe_end, 1, MEANWHILE_MS) > 0)
		{
			ssize_t size = read(from_child, buffer, sizeof(buffer));

			if (size <= 0)
				return true;
			appendBinaryStringInfo(output, buffer, (int) size);
		}
		else if (child->meanwhile != NULL && !child->meanwhile(child->state))
		{
			kill(pid, SIGTERM);
			return false;
		}
	}
}

bool
run_child(const Child *child, StringInfo output)
{
	int ends[2];
	pid_t pid;
	int status = -1;
	bool left_alone;

	if (pipe(ends) != 0 || (pid = start_child(child, ends[1])) < 0)
	{
		tell("error", "could not start %s: %m", child->arguments[0]);
		return false;
	}
	close(ends[1]);
	left_alone = collect_output(child, pid, ends[0], output);
	close(ends[0]);
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	if (left_alone && status != 0 && !child->quiet && !interrupted)
		tell("error", "%s failed: %s", child->arguments[0], wait_result_to_str(status));
	return left_alone && status == 0;
}

bool
program_runs(const char *program)
{
	Child child = {.arguments = (const char *[]){program, "--version", NULL}, .quiet = true};
	StringInfoData ignored;

	initStringInfo(&ignored);
	return run_child(&child, &ignored);
}
