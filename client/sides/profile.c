/*
 * profile.c
 *	  A profile of a server's new processes, taken with perf.
 *
 * perf attaches to the postmaster, and so follows every backend and worker that
 * starts afterwards.  Stacks are unwound from DWARF, as a server is seldom built
 * with frame pointers.  The caller of a lock function is what names the lock.
 */
#include "postgres_fe.h"

#include <sys/stat.h>
#include <unistd.h>

#include "platform/sysfile.h"
#include "sides/profile.h"
#include "support/errors.h"
#include "support/signals.h"

/* For the whole machine, which bounds the file and the time to read it. */
#define SAMPLES_PER_SECOND 4000

/* By default one perf takes all the 516 kB for each CPU that a user may lock, and each side has one. */
#define SMALL_BUFFER(side) ((side) < 2 ? "--mmap-pages=128K" : "--mmap-pages=16K")

/* Returns 0 unless the server is a process that we can see. */
static int64
postmaster_pid(Session *session)
{
	const char *backend = try_value(session, "SELECT pg_backend_pid()");
	const char *status = psprintf("/proc/%s/status", backend ? backend : "");
	char name[SYSFILE_LINE];

	if (!sysfile_field(status, "Name", name) || strncmp(name, "post", 4) != 0)
		return 0;
	return Max(sysfile_field_number(status, "PPid"), 0);
}

static void
add_arguments(Child *child, int count, const char *const *words)
{
	for (int i = 0; i < count; i++)
		(void) list_add(&child->arguments, words[i]);
}

static Profile
recording(Session *session, int side)
{
	Profile profile = {{.quiet = true}, psprintf("%s/perf-%d", make_scratch_folder(), side)};
	int64 frequency = clamp(SAMPLES_PER_SECOND / sysconf(_SC_NPROCESSORS_ONLN), 19, 997);

	add_arguments(&profile.perf,
				  PARAMETERS("perf", "record", "--quiet", "--no-buildid", "--no-buildid-cache",
							 "--event=cpu-clock", "--call-graph=dwarf,4096", "--user-callchains",
							 SMALL_BUFFER(side), psprintf("--freq=" INT64_FORMAT, frequency),
							 psprintf("--pid=" INT64_FORMAT, postmaster_pid(session)), "--output",
							 profile.path));
	return profile;
}

void
check_can_profile(Session *session)
{
	StringInfo output = makeStringInfo();
	Profile trial;

	if (!program_runs("perf"))
		fail("--profile needs perf on PATH (on Debian: linux-perf)");
	if (postmaster_pid(session) == 0)
		fail("--profile needs the servers to be processes of this machine that we can see");
	trial = recording(session, 0);
	add_arguments(&trial.perf, PARAMETERS("--", "true"));
	if (!run_child(&trial.perf, output))
		fail(
			"--profile needs permission for perf to watch the server: be root, or the server's user with kernel.perf_event_paranoid at most 2 (it is " INT64_FORMAT
			"). perf says:\n%s",
			sysfile_number("/proc/sys/kernel/perf_event_paranoid"), output->data);
	unlink(trial.path);
}

/* Returns once perf has attached, which shows as its file's header. */
bool
start_profile(Profile *profile, Session *session, int side)
{
	struct stat file;

	*profile = recording(session, side);
	if (!start_child(&profile->perf))
		return false;
	while (stat(profile->path, &file) != 0 || file.st_size == 0)
		if (child_has_ended(&profile->perf) || !pause_for(20 * NANOS_PER_MS, NULL))
			break;
	return pause_for(200 * NANOS_PER_MS, NULL);
}

static bool
is_lock_function(const char *symbol)
{
	return strcmp(symbol, "s_lock") == 0 || strncmp(symbol, "LWLockAcquire", 13) == 0;
}

static void
make_percent(Shares *shares, int samples)
{
	for_each(share, shares)
		share->amount *= 100.0 / samples;
}

/* A stack is lines of an address and a symbol, the innermost first, and then an empty line. */
void
count_stacks(char *script, Shares *symbols, Shares *lock_callers)
{
	const char *callee = NULL;
	int samples = 0;

	for (char *line = script, *end; (end = strchr(line, '\n')) != NULL; line = end + 1)
	{
		char *symbol;

		/* perf's own messages are not indented. */
		*end = '\0';
		symbol = *line == '\t' ? line + strspn(line, " \t") : end;
		symbol += strcspn(symbol, " ");
		symbol += strspn(symbol, " ");
		for (char *c = symbol; *c != '\0'; c++)
			*c = (char) (IS_HIGHBIT_SET(*c) ? '?' : *c);
		if (*symbol == '\0')
		{
			callee = NULL;
			continue;
		}
		if (callee == NULL)
		{
			add_share(symbols, symbol, 1);
			samples++;
		}
		else if (is_lock_function(callee))
			add_share(lock_callers, psprintf("%s > %s", symbol, callee), 1);
		callee = symbol;
	}
	make_percent(symbols, samples);
	make_percent(lock_callers, samples);
}

bool
finish_profile(Profile *profile, Shares *symbols, Shares *lock_callers)
{
	StringInfo script = makeStringInfo();
	Child reader = {.quiet = true};

	if (profile->perf.pid != 0)
		kill(profile->perf.pid, SIGINT);
	(void) finish_child(&profile->perf, script);
	add_arguments(&reader,
				  PARAMETERS("perf", "script", "--fields=ip,sym", "--no-inline", "--max-stack=24",
							 "--input", profile->path));
	if (!interrupted && run_child(&reader, script))
		count_stacks(script->data, symbols, lock_callers);
	unlink(profile->path);
	if (symbols->count == 0 && !interrupted)
		tell("error", "perf gave no profile:\n%.500s", script->data);
	return symbols->count > 0;
}
