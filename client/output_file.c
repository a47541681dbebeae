/*
 * output_file.c
 *	  Files that appear whole or not at all.
 */
#include "postgres_fe.h"

#include <sys/stat.h>
#include <unistd.h>

#include "errors.h"
#include "output_file.h"

/* The absolute path with links followed, so that a link is not replaced. */
static char *
true_path(const char *path)
{
	char *resolved = realpath(path, NULL);
	const char *slash = strrchr(path, '/');
	char *directory;

	if (resolved != NULL || errno != ENOENT)
		return resolved;
	directory = realpath(slash ? pnstrdup(path, slash - path + 1) : ".", NULL);
	return directory ? psprintf("%s/%s", directory, slash ? slash + 1 : path) : NULL;
}

/* Beside the target, as rename() cannot cross file systems.  -1 on failure. */
static int
create_temporary(const char *target, char **name)
{
	*name = psprintf("%.*s/.spinbench-XXXXXX", (int) (strrchr(target, '/') - target), target);
	return mkstemp(*name);
}

/* Exits unless the file can be written.  Returns its true path. */
char *
check_writable(const char *path)
{
	char *target = *path ? true_path(path) : NULL;
	char *temporary;
	struct stat existing;
	int file;

	if (*path == '\0' || *path == '-')
		fail("an output file's name must not be empty or start with \"-\": \"%s\"", path);
	if (target != NULL && stat(target, &existing) == 0)
	{
		if (!S_ISREG(existing.st_mode))
			fail("could not write \"%s\": it is not a regular file", path);
		if (access(target, W_OK) != 0)
			target = NULL;
	}
	if (target == NULL || (file = create_temporary(target, &temporary)) < 0)
		fail("could not write \"%s\": %m", path);
	close(file);
	unlink(temporary);
	return target;
}

/* "path" comes from check_writable(). */
bool
write_whole_file(const char *path, const StringInfoData *content)
{
	char *temporary;
	int descriptor = create_temporary(path, &temporary);
	FILE *file = descriptor >= 0 ? fdopen(descriptor, PG_BINARY_W) : NULL;
	struct stat existing;
	mode_t mask = umask(0);
	bool written;

	umask(mask);
	written = file != NULL &&
		fwrite(content->data, 1, content->len, file) == (size_t) content->len &&
		fflush(file) == 0 &&
		fchmod(descriptor, stat(path, &existing) == 0 ? existing.st_mode & 0777 : 0666 & ~mask) ==
			0 &&
		fsync(descriptor) == 0 && rename(temporary, path) == 0;
	if (!written)
	{
		tell("error", "could not write \"%s\": %m", path);
		unlink(temporary);
	}
	if (file != NULL)
		fclose(file);
	return written;
}
