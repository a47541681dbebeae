/*
 * pages.c
 *	  Virtual memory: the size and the NUMA node of a page, and page faults on demand.
 */
#include "c.h"

#include <sys/mman.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/mempolicy.h>
#include <sys/syscall.h>
#endif

#include "platform/cpulist.h"
#include "platform/pages.h"
#include "platform/sysfile.h"

static void
note_kilobytes(const char *line, const char *key, int64 *kilobytes)
{
	if (strncmp(line, key, strlen(key)) == 0)
	{
		line += strlen(key);
		*kilobytes = leading_number(line + strspn(line, " "));
	}
}

/* In bytes; -1 if unknown, as when only some of the mapping is on huge pages. */
int64
page_size_at(const void *address)
{
	FILE *file = sysfile_open("/proc/self/smaps");
	char line[SYSFILE_LINE];
	bool inside = false;
	int64 page_kb = -1;
	int64 resident_kb = 0;
	int64 transparent_kb = 0;

	if (file == NULL)
		return -1;
	while (sysfile_next_line(file, line))
	{
		char *rest;
		uint64 start = strtoull(line, &rest, 16);

		if (rest != line && *rest == '-')
		{
			if (inside)
				break;
			inside =
				start <= (uintptr_t) address && (uintptr_t) address < strtoull(rest + 1, NULL, 16);
		}
		else if (inside)
		{
			note_kilobytes(line, "KernelPageSize:", &page_kb);
			note_kilobytes(line, "Rss:", &resident_kb);
			note_kilobytes(line, "ShmemPmdMapped:", &transparent_kb);
		}
	}
	fclose(file);

	if (transparent_kb > 0)
		return transparent_kb == resident_kb
			? sysfile_number("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size")
			: -1;
	return page_kb > 0 ? page_kb * 1024 : -1;
}

/*
 * Tries to put whole pages on a node, where automatic NUMA balancing then leaves
 * them.  Only pages that no other process has mapped can move.
 */
void
move_to_node(void *pages, size_t size, int node)
{
#ifdef SYS_mbind
	unsigned long nodes[MAX_NODES / BITS_PER_BYTE / sizeof(long)] = {0};
	size_t bits = BITS_PER_BYTE * sizeof(long);

	nodes[node / bits] = 1UL << node % bits;
	(void) syscall(SYS_mbind, pages, size, MPOL_PREFERRED, nodes, MAX_NODES + 1UL, MPOL_MF_MOVE);
#endif
}

/* -1 if the kernel will not say. */
int
node_at(void *address)
{
	int node = -1;

#ifdef SYS_get_mempolicy
	(void) syscall(SYS_get_mempolicy, &node, NULL, 0UL, address, MPOL_F_NODE | MPOL_F_ADDR);
#endif
	return node;
}

/* A page whose first write faults, in place of the one given; NULL on failure. */
char *
map_untouched_page(char *replaced)
{
	void *page = mmap(replaced, 1, PROT_READ | PROT_WRITE,
					  MAP_PRIVATE | MAP_ANON | (replaced ? MAP_FIXED : 0), -1, 0);

	return page == MAP_FAILED ? NULL : page;
}
