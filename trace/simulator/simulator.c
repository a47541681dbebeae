/*
 * simulator.c
 *	  The simulator's hooks: what instructions cost, and when a CPU must wait for its turn.
 *
 * The turn must pass before an access to a line that others use, but QEMU tells the address only
 * afterwards.  So we learn which blocks of code make such accesses, and pass it before those.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "simulator.h"

/*
 * A block earns credit when it uses a contended line, and spends one whenever it runs.  So
 * memcpy() and the like, which seldom do, do not pass the turn for ever after.
 */
#define CREDIT_SLOTS (1 << 20)
#define CREDIT_EARNED 16
#define MOST_CREDIT 200

/* A loop that waits must let the others run, even if we have learnt nothing about it. */
#define LONGEST_LEAD_NS 20000.0

/*
 * What malloc() or memcpy() runs depends on addresses, and those on the order in which the postmaster
 * happened to do things.  A seed must repeat its run, so every call costs the same.
 */
#define INSTRUCTIONS_OF_A_LIBRARY_CALL 30

/* Private work between operations varies by this share, or the CPUs would march in step. */
#define THINKING_JITTER 0.1

Simulation *simulation;
int me;
bool is_simulated;
double now;

static double thinking_ns;
static bool is_in_library;
static uint8_t *credits;
static uint8_t *running_blocks_credit;

void *
shared_by_all(size_t size)
{
	void *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory != MAP_FAILED)
		return memory;
	perror("the simulator's memory");
	exit(1);
}

double
random_factor(double most_deviation)
{
	return 1 + most_deviation * (2 * erand48(simulation->random) - 1);
}

void
on_installation(void)
{
	uint64_t seed = strtoull(plugin_argument("seed"), NULL, 10);

	simulation = shared_by_all(sizeof(Simulation));
	memcpy(simulation->random, &seed, sizeof(simulation->random));
	credits = shared_by_all(CREDIT_SLOTS);
	prepare_lines();
}

void
on_block(unsigned cpu, void *data)
{
	Block *block = data;
	bool was_in_library = is_in_library;
	uint64_t instructions = block->work.instructions;

	if (!is_simulated || !follow_calls(block))
		return;
	is_in_library = is_in_c_library(block->instructions[0].place);
	if (is_in_library)
		instructions = was_in_library ? 0 : INSTRUCTIONS_OF_A_LIBRARY_CALL;
	if (simulation->phase == COUNTING)
		count_run_of(block);
	simulation->effort += instructions;
	now += INSTRUCTION_NS * (double) instructions;
	if (is_in_library)
		return;
	running_blocks_credit = &credits[offset_of(block->instructions[0].place) % CREDIT_SLOTS];
	if (*running_blocks_credit > 0)
	{
		--*running_blocks_credit;
		if (now >= tenure_ends_at && now >= may_spin_until)
			let_earlier_cpus_run();
	}
	else if (now > others_clock + LONGEST_LEAD_NS && now >= tenure_ends_at)
		pass_turn();
}

static void
before_instruction(unsigned cpu, void *data)
{
	int traits = ((const Instruction *) data)->traits;

	if (!is_simulated)
		return;
	if (traits & IS_PAUSE)
		pause_cpu();
	if (traits & (IS_ATOMIC | IS_FENCE))
		await_own_stores();
	if (traits & IS_FENCE)
		now += ATOMIC_NS;
	else if (now >= tenure_ends_at && !((traits & IS_PAUSE) && now < may_spin_until))
		let_earlier_cpus_run();
	if (traits & IS_ATTEMPT)
		begin_attempt();
}

void
attach_to_instruction(QemuInstruction *theirs, Instruction *ours)
{
	if (ours->traits & (IS_ATOMIC | IS_FENCE | IS_ATTEMPT | IS_PAUSE))
		qemu_plugin_register_vcpu_insn_exec_cb(theirs, before_instruction, QEMU_NO_REGISTERS, ours);
}

void
on_access(unsigned cpu, uint32_t kind, uint64_t address, void *data)
{
	const Instruction *instruction = data;
	uint64_t place = is_simulated ? shared_place(address) : 0;
	bool writes;

	if (place == 0)
		return;

	/* Some versions of QEMU tell of an atomic's read and its write separately. */
	writes = qemu_plugin_mem_is_store(kind);
	if ((instruction->traits & IS_ATOMIC) && !writes)
		return;
	if (access_line(instruction, address, place, writes) && !is_in_library &&
		*running_blocks_credit < MOST_CREDIT)
		*running_blocks_credit += CREDIT_EARNED;
}

/* Returns false if that was this CPU's last. */
static bool
go_on_after_operation(void)
{
	forget_last_access();
	let_earlier_cpus_run();
	if (is_simulated && !end_operation())
		finish_run(thinking_ns);
	else if (is_simulated && thinking_ns > 0)
		now += thinking_ns * random_factor(THINKING_JITTER);
	return is_simulated;
}

void
on_mark(Mark *mark)
{
	if (mark->kind == MARK_ARRIVAL)
	{
		arrive((int) mark->number, (int) mark->length);
		use_virtual_clocks(true);
		thinking_ns = (double) mark->stride;
		mark->is_simulated = true;
		mark->seed = strtoull(plugin_argument("seed"), NULL, 10);
	}
	else if (mark->kind == MARK_WORKER)
	{
		start_watching(mark);
		await_start(thinking_ns);
	}
	else if (mark->kind == MARK_OPERATION)
		mark->is_simulated = is_simulated && go_on_after_operation();
	else
	{
		put_mark(mark);
		flush_records();
	}
}
