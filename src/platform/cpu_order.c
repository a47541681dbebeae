/*
 * cpu_order.c
 *	  The orders in which workers take CPUs, and the grammar of "pin".
 */
#include "common/base.h"

#include "common/names.h"
#include "platform/cpu_order.h"
#include "platform/sysfile.h"

#define NODE_MARK "@node"

typedef struct RankedCpu
{
	int cpu;
	int64 rank;
} RankedCpu;

const char *const pin_names[] = {"none",	  "spread",			"compact", "by_cache",
								 "by_socket", "across_sockets", NULL};

/* The text is in lower case.  Returns whether any machine could take it. */
bool
parse_pin(const char *text, Pin *pin)
{
	char *cpus = pstrdup(text);
	char *mark = strstr(cpus, NODE_MARK);
	bool valid = true;

	pin->lock_node = UNKNOWN_PLACE;
	if (mark != NULL)
	{
		const char *digits = mark + strlen(NODE_MARK);
		int64 node = leading_number(digits);

		valid = node >= 0 && node < MAX_NODES && digits[strspn(digits, "0123456789")] == '\0';
		pin->lock_node = valid ? (int) node : UNKNOWN_PLACE;
		*mark = '\0';
	}
	pin->order = (PinOrder) find_name(cpus, pin_names);
	valid &= pin->order != PIN_LIST || cpulist_parse(cpus, &pin->listed);
	pfree(cpus);
	return valid;
}

static int
compare_ranks(const void *left, const void *right)
{
	int64 a = ((const RankedCpu *) left)->rank;
	int64 b = ((const RankedCpu *) right)->rank;

	return (a > b) - (a < b);
}

static int64
rank_of(int64 first, int64 second, int64 third, int64 fourth)
{
	return ((first * 2 * MAX_CPUS + second) * 2 * MAX_CPUS + third) * 2 * MAX_CPUS + fourth;
}

static void
sort_by_rank(RankedCpu *ranked, CpuList *cpus)
{
	qsort(ranked, cpus->count, sizeof(RankedCpu), compare_ranks);
	for (int i = 0; i < cpus->count; i++)
		cpus->cpus[i] = (int16) ranked[i].cpu;
}

/* The list must be in rising order.  A CPU of an unknown core is a core by itself. */
void
order_cpus(const Topology *machine, PinOrder order, CpuList *cpus)
{
	static RankedCpu ranked[MAX_CPUS];
	int16 threads_seen[2 * MAX_CPUS] = {0};
	int16 taken_from_socket[MAX_CPUS + 1] = {0};

	for (int i = 0; i < cpus->count; i++)
	{
		int cpu = cpus->cpus[i];
		int known_core = machine->place[LEVEL_CORE][cpu];
		int core = known_core == UNKNOWN_PLACE ? MAX_CPUS + cpu : known_core;
		int thread = threads_seen[core]++;
		int cache = machine->place[LEVEL_CACHE][cpu] + 1;
		int socket = machine->place[LEVEL_SOCKET][cpu] + 1;

		ranked[i].cpu = cpu;
		if (order == PIN_COMPACT)
			ranked[i].rank = rank_of(0, 0, core, thread);
		else
			ranked[i].rank = rank_of(order == PIN_BY_CACHE || order == PIN_BY_SOCKET ? socket : 0,
									 order == PIN_BY_CACHE ? cache : 0, thread, core);
	}
	sort_by_rank(ranked, cpus);
	if (order != PIN_ACROSS_SOCKETS)
		return;

	for (int i = 0; i < cpus->count; i++)
	{
		int socket = machine->place[LEVEL_SOCKET][ranked[i].cpu] + 1;

		ranked[i].rank = rank_of(0, 0, taken_from_socket[socket]++, socket);
	}
	sort_by_rank(ranked, cpus);
}
