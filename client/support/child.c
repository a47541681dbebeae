/*
 * child.c
 *	  Running another program, with no shell in between.
 *
 * A pgbench that we have stopped would stay for ever if we were killed.  So
 * each child has a guard: a process that waits on a pipe from us, and cleans up
 * when that closes.  The kernel closes it however we exit.
 */
#include "postgres_fe.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/child.h"
#include "support/errors.h"
#include "support/signals.h"

/* A guard closes every descriptor up to this, so that it keeps none of our connections or pipes open. */
static int highest_descriptor = 1023;

/* Returns our end of the pipe, or -1.  Writing a byte to it calls the guard off. */
static int
start_guard(pid_t victim, const char *folder, pid_t *guard)
{
	int ends[2];
	char dismissal;

	if (pipe(ends) != 0 || (*guard = fork()) < 0)
		return -1;
	highest_descriptor = Max(highest_descriptor, Max(ends[0], ends[1]));
	if (*guard > 0)
	{
		close(ends[0]);
		fcntl(ends[1], F_SETFD, FD_CLOEXEC);
		return ends[1];
	}

	/* Signals for our process group must not reach it. */
	setsid();
	for (int descriptor = 0; descriptor <= highest_descriptor; descriptor++)
		if (descriptor != ends[0])
			close(descriptor);
	if (read(ends[0], &dismissal, 1) != 0)
		_exit(0);
	(void) (folder != NULL ? rmtree(folder, true) : kill(victim, SIGKILL));
	_exit(0);
}

static FILE *
private_file(const char *content)
{
	FILE *file = tmpfile();

	if (file == NULL || fcntl(fileno(file), F_SETFD, FD_CLOEXEC) != 0 || fputs(content, file) < 0 ||
		fseek(file, 0, SEEK_SET) != 0)
		return NULL;
	return file;
}

static void
become_child(const Child *child, FILE *input)
{
	Words arguments = child->arguments;

	restore_signals();
	dup2(fileno(input), STDIN_FILENO);
	dup2(fileno(child->output), STDOUT_FILENO);
	if (child->quiet)
		dup2(fileno(child->output), STDERR_FILENO);
	for_each(setting, &child->environment)
		putenv(unconstify(char *, *setting));
	(void) list_add(&arguments, NULL);
	execvp(arguments.items[0], (char *const *) arguments.items);
	_exit(127);
}

/* Input and output go through files, so that neither of us can block the other. */
bool
start_child(Child *child)
{
	FILE *input = private_file(child->input ? child->input : "");

	child->output = private_file("");
	child->pid = input != NULL && child->output != NULL ? fork() : -1;
	if (child->pid == 0)
		become_child(child, input);
	if (child->pid < 0 || (child->to_guard = start_guard(child->pid, NULL, &child->guard)) < 0)
	{
		tell("error", "could not start %s: %m", child->arguments.items[0]);
		if (child->pid > 0)
			kill(child->pid, SIGKILL);
		child->pid = 0;
		return false;
	}
	fclose(input);
	return true;
}

static bool
reap(Child *child, int options)
{
	if (child->pid == 0)
		return true;
	if (waitpid(child->pid, &child->status, options) != child->pid)
		return false;
	child->pid = 0;
	if (write(child->to_guard, "", 1) == 1)
		waitpid(child->guard, NULL, 0);
	close(child->to_guard);
	return true;
}

bool
child_has_ended(Child *child)
{
	return reap(child, WNOHANG);
}

/* Does nothing to a child that was never started or is finished. */
void
kill_child(Child *child)
{
	if (child->pid != 0)
		kill(child->pid, SIGKILL);
	reap(child, 0);
	if (child->output != NULL)
		fclose(child->output);
	child->output = NULL;
}

bool
finish_child(Child *child, StringInfo output)
{
	char buffer[8192];
	size_t size;

	reap(child, 0);
	if (child->status != 0 && !child->quiet && !interrupted)
		tell("error", "%s failed: %s", child->arguments.items[0],
			 wait_result_to_str(child->status));
	fseek(child->output, 0, SEEK_SET);
	while (output != NULL && (size = fread(buffer, 1, sizeof(buffer), child->output)) > 0)
		appendBinaryStringInfo(output, buffer, (int) size);
	kill_child(child);
	return child->status == 0;
}

bool
run_child(Child *child, StringInfo output)
{
	return start_child(child) && finish_child(child, output);
}

bool
program_runs(const char *program)
{
	Child child = {.quiet = true};

	(void) list_add(&child.arguments, program);
	(void) list_add(&child.arguments, "--version");
	return run_child(&child, NULL);
}

static char *scratch_folder;

static void
remove_scratch_folder(void)
{
	(void) rmtree(scratch_folder, true);
}

char *
make_scratch_folder(void)
{
	const char *parent = getenv("TMPDIR");
	pid_t guard;

	if (scratch_folder != NULL)
		return scratch_folder;
	scratch_folder = psprintf("%s/spinbench.XXXXXX", parent && *parent ? parent : "/tmp");
	if (mkdtemp(scratch_folder) == NULL || start_guard(0, scratch_folder, &guard) < 0)
		fail("could not make the folder \"%s\": %m", scratch_folder);

	/* The guard would see to it too, but only after we have gone. */
	atexit(remove_scratch_folder);
	return scratch_folder;
}

void
write_scratch_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	if (file == NULL || fputs(text, file) < 0 || fclose(file) != 0)
		fail("could not write \"%s\": %m", path);
}
