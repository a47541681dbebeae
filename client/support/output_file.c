/*
 * output_file.c
 *	  Files that appear whole or not at all.
 */
#include "postgres_fe.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/random.h"
#include "support/errors.h"
#include "support/output_file.h"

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

/* Also replaces the path by the true one. */
void
check_writable(OutputFile *file)
{
	const char *path = file->path;
	struct stat existing;

	if (*path == '\0' || *path == '-')
		fail("an output file's name must not be empty or start with \"-\": \"%s\"", path);
	file->path = true_path(path);
	if (file->path != NULL && stat(file->path, &existing) == 0)
	{
		if (!S_ISREG(existing.st_mode))
			fail("could not write \"%s\": it is not a regular file", path);
		if (access(file->path, W_OK) != 0)
			file->path = NULL;
	}
	if (file->path == NULL)
		fail("could not write \"%s\": %m", path);
	reserve_room(file, 1);
}

/* Shows now that the disk, the quota and the size limit allow so much. */
void
reserve_room(OutputFile *file, size_t size)
{
	uint64 noise[512];
	uint64 random = 0;
	char *temporary;
	int descriptor;
	bool written;

	if (file->path == NULL)
		return;
	if (file->reserve != NULL)
		fclose(file->reserve);
	descriptor = create_temporary(file->path, &temporary);
	written = descriptor >= 0 && unlink(temporary) == 0 &&
		fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 &&
		(file->reserve = fdopen(descriptor, PG_BINARY_W)) != NULL;

	/* Zeros would take no room on a file system that compresses. */
	for (size_t done = 0; written && done < size; done += sizeof(noise))
	{
		for (size_t i = 0; i < lengthof(noise); i++)
			noise[i] = random_next(&random);
		written = fwrite(noise, Min(sizeof(noise), size - done), 1, file->reserve) == 1;
	}
	if (!written || fflush(file->reserve) != 0 || fsync(descriptor) != 0)
		fail("could not write \"%s\": %m", file->path);
}

static bool
fill_and_rename(int descriptor, const char *temporary, const char *path,
				const StringInfoData *content)
{
	FILE *file = fdopen(descriptor, PG_BINARY_W);
	struct stat existing;
	mode_t mask = umask(0);

	umask(mask);
	return file != NULL && fwrite(content->data, 1, content->len, file) == (size_t) content->len &&
		fflush(file) == 0 &&
		fchmod(descriptor, stat(path, &existing) == 0 ? existing.st_mode & 0777 : 0666 & ~mask) ==
		0 &&
		fsync(descriptor) == 0 && fclose(file) == 0 && rename(temporary, path) == 0;
}

bool
write_whole_file(OutputFile *file, const StringInfoData *content)
{
	char *temporary;
	int descriptor;
	int cause;

	fclose(file->reserve);
	file->reserve = NULL;
	descriptor = create_temporary(file->path, &temporary);
	if (descriptor >= 0 && fill_and_rename(descriptor, temporary, file->path, content))
		return true;
	cause = errno;
	unlink(temporary);
	tell("error", "could not write \"%s\": %s", file->path, strerror(cause));
	return false;
}
