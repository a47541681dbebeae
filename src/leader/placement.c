/*
 * placement.c
 *	  Where a round's workers, its leader and its locks go on this machine.
 */
#include "postgres.h"

#include <sys/stat.h>

#include "leader/placement.h"
#include "platform/affinity.h"
#include "platform/cpu_order.h"
#include "platform/sysfile.h"

static Pin
pin_of(const Workload *workload)
{
	Pin pin;

	if (!parse_pin(workload->pin, &pin))
		elog(ERROR, "pin was not validated");
	return pin;
}

static bool
node_exists(int node)
{
	char path[MAXPGPATH];
	struct stat status;

	return sysfile_path(psprintf("/sys/devices/system/node/node%d", node), path) &&
		stat(path, &status) == 0;
}

void
check_pin_fits(const Workload *workload)
{
	Pin pin = pin_of(workload);
	CpuList allowed;

	if (pin.order != PIN_NONE && !CAN_PIN)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("pin must be none on this platform"));
	if (pin.lock_node != UNKNOWN_PLACE && !node_exists(pin.lock_node))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("pin names NUMA node %d, which this machine does not have", pin.lock_node),
				errhint("spinlock_topology() shows each CPU's node."));

	allowed_cpus(&allowed);
	for (int i = 0; pin.order == PIN_LIST && i < pin.listed.count; i++)
		if (cpulist_position(&allowed, pin.listed.cpus[i]) < 0)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("pin names CPU %d, which the server may not use", pin.listed.cpus[i]),
					errdetail("It may use %d CPUs, numbered from %d to %d.", allowed.count,
							  allowed.cpus[0], allowed.cpus[allowed.count - 1]));
}

/* The CPUs that so many workers take in turn; none if they are not pinned. */
void
workload_cpus(const Workload *workload, int workers, CpuList *cpus)
{
	Pin pin = pin_of(workload);

	cpus->count = 0;
	if (pin.order == PIN_LIST)
		*cpus = pin.listed;
	else if (pin.order != PIN_NONE)
	{
		allowed_cpus(cpus);
		order_cpus(machine_topology(), pin.order, cpus);
	}
	cpus->count = Min(cpus->count, workers);
}

/* How many different CPUs the workers get, quotas aside. */
int
cpus_for_workers(const CpuList *pinned, int workers)
{
	int different = 0;

	for (int i = 0; i < pinned->count; i++)
		different += cpulist_position(pinned, pinned->cpus[i]) == i;
	return pinned->count > 0 ? different : workers;
}

/* Workers that are not pinned may land on any core. */
bool
mixes_core_kinds(const CpuList *pinned)
{
	CpuList allowed;

	allowed_cpus(&allowed);
	return count_places(machine_topology(), LEVEL_KIND, pinned->count > 0 ? pinned : &allowed) > 1;
}

/*
 * Gives each side the node that its pin names.  The others share that of the
 * first side's first worker, or the node would be compared unasked.  Where
 * there is no choice, that is UNKNOWN_PLACE and the memory is left alone.
 */
void
choose_lock_nodes(const Side *sides, int side_count, int *nodes)
{
	const Topology *machine = machine_topology();
	int usual = UNKNOWN_PLACE;
	CpuList cpus;

	workload_cpus(&sides[0].workload, 1, &cpus);
	if (cpus.count == 0)
		allowed_cpus(&cpus);
	if (count_places(machine, LEVEL_NODE, &machine->online) > 1)
		usual = machine->place[LEVEL_NODE][cpus.cpus[0]];
	for (int side = 0; side < side_count; side++)
	{
		int named = pin_of(&sides[side].workload).lock_node;

		nodes[side] = named != UNKNOWN_PLACE ? named : usual;
	}
}

/*
 * Confines the leader to CPUs that no worker is pinned to, if there are any, as
 * each time it woke on a worker's CPU it might preempt the lock's holder.  An
 * idle core is better than a busy core's other thread.
 */
void
step_aside(const Side *sides, int side_count, int workers)
{
	const int16 *core_of = machine_topology()->place[LEVEL_CORE];
	bool cpu_is_taken[MAX_CPUS] = {0};
	bool core_is_taken[MAX_CPUS + 1] = {0};
	CpuList cpus;
	CpuList spare;

	for (int side = 0; side < side_count; side++)
	{
		workload_cpus(&sides[side].workload, workers, &cpus);
		if (cpus.count == 0)
			return;
		for (int i = 0; i < cpus.count; i++)
			cpu_is_taken[cpus.cpus[i]] = core_is_taken[core_of[cpus.cpus[i]] + 1] = true;
	}

	allowed_cpus(&cpus);
	spare.count = 0;
	for (int any_core = 0; any_core < 2 && spare.count == 0; any_core++)
		for (int i = 0; i < cpus.count; i++)
			if (!cpu_is_taken[cpus.cpus[i]] &&
				(any_core || !core_is_taken[core_of[cpus.cpus[i]] + 1]))
				spare.cpus[spare.count++] = cpus.cpus[i];
	if (spare.count > 0)
		(void) confine_to_cpus(&spare);
}
