/*
 * worker_counts.c
 *	  The worker counts of one call, held against the server's worker slots.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "leader/worker_counts.h"
#include "common/default_counts.h"
#include "leader/fit.h"
#include "launch/launcher.h"
#include "leader/round.h"
#include "platform/affinity.h"
#include "platform/topology.h"

/* Returns how many of the workers wanted can be had, and warns if that is fewer. */
static int
fit_into_slots(int wanted, WorkerCounts *counts)
{
	int slots = count_worker_slots(wanted);

	if (slots == 0)
		report_too_few_slots(wanted, slots);
	counts->warnings = slots < wanted ? WARNING_BIT(WARN_few_slots) : 0;
	if (slots < wanted)
		ereport(NOTICE,
				errmsg("max_worker_processes leaves room for only %d of %d workers", slots, wanted),
				errhint("Set max_worker_processes to %d and restart the server.",
						max_worker_processes + wanted - slots));
	return slots;
}

static Landmarks
find_landmarks(void)
{
	const Topology *machine = machine_topology();
	CpuList allowed;
	CpuList socket;

	allowed_cpus(&allowed);
	cpus_in_place(machine, LEVEL_SOCKET, machine->place[LEVEL_SOCKET][allowed.cpus[0]], &allowed,
				  &socket);
	return (Landmarks){usable_cpu_count(), count_places(machine, LEVEL_CORE, &allowed),
					   socket.count, count_places(machine, LEVEL_CORE, &socket)};
}

void
choose_worker_counts(WorkerCounts *counts)
{
	Landmarks marks = find_landmarks();
	int slots = fit_into_slots(Min(2 * marks.cpus, MAX_WORKERS), counts);

	counts->count = default_worker_counts(marks, slots, counts->workers);
}

void
choose_one_worker_count(WorkerCounts *counts)
{
	counts->count = 1;
	counts->workers[0] = fit_into_slots(Min(usable_cpu_count(), MAX_WORKERS), counts);
}

static int
largest_count(const WorkerCounts *counts)
{
	int largest = 0;

	for (int i = 0; i < counts->count; i++)
		largest = Max(largest, counts->workers[i]);
	return largest;
}

void
require_worker_slots(const WorkerCounts *counts)
{
	int wanted = largest_count(counts);
	int slots = count_worker_slots(wanted);

	if (slots < wanted)
		report_too_few_slots(wanted, slots);
}

/* Fails now rather than at the last row, when the others would be lost. */
void
check_worker_counts(const WorkerCounts *counts, const Side *sides, int side_count)
{
	for (int i = 0; i < side_count; i++)
		check_workload_fits(&sides[i].workload, largest_count(counts));
	if (counts->count > 1)
		require_worker_slots(counts);
}
