/*
 * output.c
 *	  A plugin's end of the stream, and its translation of addresses into places.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output.h"

#define MOST_MAPPINGS 2048
#define BUFFER_BYTES (1 << 20)

typedef struct Mapping
{
	uint64_t start;
	uint64_t end;
	uint64_t place; /* of its start */
	char *path;
	bool is_announced;
} Mapping;

typedef struct Mappings
{
	int count;
	Mapping items[MOST_MAPPINGS];
} Mappings;

uintptr_t guest_base;
const char *stream_path;

static Mappings shared;
static Mappings files;
static bool knows_mappings;
static uint64_t c_library;

static char buffer[BUFFER_BYTES];
static size_t buffered;

/*
 * The postmaster never writes, so each of its children opens the stream for itself.  If the
 * model has died, that must fail and not wait for another reader.
 */
void
flush_records(void)
{
	static int stream = -1;

	if (stream < 0)
	{
		stream = open(stream_path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
		(void) fcntl(stream, F_SETFL, 0);
	}
	for (size_t done = 0; done < buffered;)
	{
		ssize_t written = write(stream, buffer + done, buffered - done);

		if (written < 0 && errno != EINTR)
		{
			perror("the plugin cannot write");
			_exit(2);
		}
		done += written > 0 ? written : 0;
	}
	buffered = 0;
}

void
put_record(const Record *record, const void *more, size_t more_size)
{
	if (buffered + sizeof(Record) + more_size > BUFFER_BYTES)
		flush_records();
	memcpy(buffer + buffered, record, sizeof(Record));
	if (more_size > 0)
		memcpy(buffer + buffered + sizeof(Record), more, more_size);
	buffered += sizeof(Record) + more_size;
}

void
forget_mappings(void)
{
	knows_mappings = false;
}

/* Shared memory and files lie on different devices, whose inodes may have the same numbers. */
static uint64_t
start_of_file(const char *device_and_inode, size_t length)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < length; i++)
		hash = hash * 1000003 + (unsigned char) device_and_inode[i];
	return (hash % 0xFFFFFD + 1) << OFFSET_BITS;
}

/* Binutils want an address of code as an offset from the file's first mapping, unless the file has fixed addresses. */
static uint64_t
code_offset(const Mapping *mapping, uint64_t file_offset, bool is_readable)
{
	const Mapping *previous = mapping > files.items ? mapping - 1 : NULL;
	const Elf64_Ehdr *header = guest_memory(mapping->start);

	if (file_offset > 0 && previous != NULL && file_of(previous->place) == file_of(mapping->place))
		return offset_of(previous->place) + mapping->start - previous->start;
	return is_readable && memcmp(header, ELFMAG, SELFMAG) == 0 && header->e_type == ET_EXEC
		? mapping->start
		: 0;
}

/* A line reads: START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void
add_mapping(char *line)
{
	char *rest;
	uint64_t start = strtoull(line, &rest, 16) - guest_base;
	uint64_t end = strtoull(rest + 1, &rest, 16) - guest_base;
	const char *permissions = rest + 1;
	uint64_t offset = strtoull(permissions + 4, &rest, 16);
	char *path = strchr(rest, '/');
	Mappings *list = permissions[3] == 's' ? &shared : &files;
	Mapping *mapping = &list->items[list->count];

	if (path == NULL || list->count == MOST_MAPPINGS)
		return;
	list->count++;
	free(mapping->path);
	*mapping =
		(Mapping){start, end, start_of_file(rest, path - rest), strndup(path, strcspn(path, "\n"))};
	mapping->place +=
		list == &shared ? offset : code_offset(mapping, offset, permissions[0] == 'r');
}

static void
read_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[4200];

	shared.count = files.count = 0;
	while (maps != NULL && fgets(line, sizeof(line), maps) != NULL)
		add_mapping(line);
	if (maps != NULL)
		fclose(maps);
	knows_mappings = true;
}

static Mapping *
mapping_at(Mappings *list, uint64_t address)
{
	if (!knows_mappings)
		read_mappings();
	for (Mapping *mapping = list->items; mapping < list->items + list->count; mapping++)
		if (address >= mapping->start && address < mapping->end)
			return mapping;
	return NULL;
}

uint64_t
shared_place(uint64_t address)
{
	const Mapping *mapping = mapping_at(&shared, address);

	return mapping != NULL ? mapping->place + address - mapping->start : 0;
}

uint64_t
code_place(uint64_t address)
{
	Mapping *mapping = mapping_at(&files, address);

	if (mapping == NULL)
		return 0;
	if (!mapping->is_announced)
		put_record(&(Record){RECORD_FILE, .size = strlen(mapping->path), .place = mapping->place},
				   mapping->path, strlen(mapping->path));
	mapping->is_announced = true;
	if (strstr(mapping->path, "/libc.so") != NULL)
		c_library = file_of(mapping->place);
	return mapping->place + address - mapping->start;
}

bool
is_in_c_library(uint64_t place)
{
	return file_of(place) == c_library;
}
