/*
 * tracer.c
 *	  The plugin that records what a worker's steps do.  model.c draws the conclusions.
 *
 * A step is one call of one function, so that nothing of the harness is counted.
 *
 * A backend of pgbench is traced all the time, except from its first attempt to read a
 * message until it has one: whether it must wait for that is chance.  It writes what it has
 * before each answer, so the stream is complete when the client passes the turn on.  Its report
 * of statistics is left out too.  That comes once a second, which on a real machine is once in
 * thousands of transactions, but here in most.
 */
#include <string.h>

#include "plugin.h"

typedef enum State
{
	IDLE,
	AWAITING_CALL,
	AWAITING_MESSAGE,
	IN_STEP
} State;

static uint8_t client_flag;

static State state;
static Mark step;
static Mark *servers_mark;
static int step_depth;
static Work work;
static Work work_written;

void
on_installation(void)
{
}

void
attach_to_instruction(QemuInstruction *theirs, Instruction *ours)
{
}

static void
end_step(void)
{
	state = IDLE;
	servers_mark->instructions = work.instructions;
	put_record(&(Record){RECORD_STEP_END, .worker = worker.number, .work = work}, NULL, 0);
	flush_records();
}

static bool
is_counting(void)
{
	return state == IN_STEP && !is_in_left_out_function();
}

void
on_block(unsigned cpu, void *data)
{
	Block *block = data;

	if (state == IDLE || !follow_calls(block))
		return;
	if (state == AWAITING_CALL && block->start == step.address)
	{
		state = IN_STEP;
		step_depth = call_depth;
	}
	if (state == IN_STEP && call_depth < step_depth)
		end_step();
	if (!is_counting())
		return;
	add_work(&work, &block->work, 1);
	if (step.purpose != STEP_WARM_UP)
		count_run_of(block);
}

void
on_access(unsigned cpu, uint32_t kind, uint64_t address, void *data)
{
	const Instruction *instruction = data;
	uint64_t place = state == IN_STEP ? shared_place(address) : 0;
	Record record;

	if (place == 0 || !is_counting())
		return;
	record = (Record){RECORD_ACCESS, client_flag, worker.number,
					  .size = 1 << qemu_plugin_mem_size_shift(kind), .place = place};
	record.time = work.instructions - instruction->before_end;
	record.site = site_of(instruction, step_depth);
	if (instruction->traits & IS_ATOMIC)
	{
		record.flags |= ACCESS_IS_ATOMIC;
		if (find_lwlock_tranche(address, &record.tranche))
			record.flags |= ACCESS_TAKES_LWLOCK;
	}
	if ((instruction->traits & IS_ATOMIC) || qemu_plugin_mem_is_store(kind))
	{
		record.flags |= ACCESS_WRITES;
		memcpy(&record.value, guest_memory(address), record.size < 8 ? record.size : 8);
	}
	put_record(&record, NULL, 0);
}

void
on_mark(Mark *mark)
{
	if (mark->kind == MARK_ARRIVAL)
		return;
	if (mark->kind == MARK_CLIENT)
	{
		client_flag = FROM_A_CLIENT;
		step.purpose = STEP_FIRST_HALF;
	}
	if (mark->kind == MARK_WORKER || mark->kind == MARK_CLIENT)
	{
		start_watching(mark);
		return;
	}
	if (mark->kind == MARK_SIDE_END)
		put_counted_blocks(client_flag);
	put_mark(mark);
	if (mark->kind != MARK_STEP)
	{
		flush_records();
		return;
	}
	step = *(servers_mark = mark);
	state = AWAITING_CALL;
	work = (Work){0};
	forget_calls();
}

static void
put_part_of_step(void)
{
	Record part = {RECORD_PART, .work = work};

	add_work(&part.work, &work_written, -1);
	work_written = work;
	put_counted_blocks(client_flag);
	put_record(&part, NULL, 0);
	flush_records();
}

void
on_syscall(const Syscall *call)
{
	if (client_flag != 0 && call->kind == CALL_RECEIVE)
		state = AWAITING_MESSAGE;
	else if (client_flag != 0 && call->kind == CALL_SEND)
		put_part_of_step();
}

void
on_syscall_return(const Syscall *call, int64_t result)
{
	if (client_flag != 0 && call->kind == CALL_RECEIVE && result > 0)
		state = IN_STEP;
}
