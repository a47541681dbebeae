/*
 * plugin.c
 *	  Attaches a plugin's hooks to the code that QEMU translates, and to system calls.
 *
 * The attached calls make the server several times slower, and so does the mere offer to attach
 * some.  So a process has only its system calls watched until it says that it is a worker, and
 * we then have QEMU translate everything again.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

#define SMALLEST_PAGE 4096
#define LONGEST_INSTRUCTION 15

int qemu_plugin_version = PLUGIN_VERSION;

const Target *target;
Mark worker;

static PluginId plugin_id;
static char **arguments;
static bool knows_guest_base;
static bool is_worker;
static Syscall call_under_way;
static Block *counted_blocks;

static OnReset register_callbacks;

/* Each is given as NAME=VALUE.  Returns "" for one that is not. */
const char *
plugin_argument(const char *name)
{
	for (char **each = arguments; *each != NULL; each++)
		if (strncmp(*each, name, strlen(name)) == 0 && (*each)[strlen(name)] == '=')
			return *each + strlen(name) + 1;
	return "";
}

void
start_watching(const Mark *mark)
{
	worker = *mark;
	is_worker = true;
	qemu_plugin_reset(plugin_id, register_callbacks, NULL);
}

void
put_mark(const Mark *mark)
{
	Mark copy = *mark;

	copy.address = shared_place(mark->address);
	put_record(&(Record){RECORD_MARK, .worker = worker.number}, &copy, sizeof(copy));
}

void
count_run_of(Block *block)
{
	if (block->counted_runs++ > 0)
		return;
	block->next_counted = counted_blocks;
	counted_blocks = block;
}

void
put_counted_blocks(uint8_t flags)
{
	for (; counted_blocks != NULL; counted_blocks = counted_blocks->next_counted)
	{
		Record record = {RECORD_BLOCK, flags, .size = counted_blocks->end - counted_blocks->start,
						 .place = counted_blocks->instructions[0].place};

		add_work(&record.work, &counted_blocks->work, counted_blocks->counted_runs);
		put_record(&record, NULL, 0);
		counted_blocks->counted_runs = 0;
	}
}

/* Of QEMU's instructions from number "first" on. */
static Block *
new_block(QemuBlock *theirs, size_t first, size_t count)
{
	Block *block = calloc(1, sizeof(Block) + count * sizeof(Instruction));
	uint64_t place;

	block->start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(theirs, first));
	place = code_place(block->start);
	for (size_t i = 0; i < count; i++)
	{
		QemuInstruction *each = qemu_plugin_tb_get_insn(theirs, first + i);
		uint64_t address = qemu_plugin_insn_vaddr(each);
		int traits = target->classify(guest_memory(address), qemu_plugin_insn_size(each));

		block->instructions[i] = (Instruction){place + address - block->start, count - i, traits};
		block->last = &block->instructions[i];
		block->last_start = address;
		block->end = address + qemu_plugin_insn_size(each);
		add_work(&block->work, &(Work){1, (traits & IS_ATOMIC) != 0, (traits & IS_FENCE) != 0}, 1);
		attach_to_instruction(each, &block->instructions[i]);
		if (!(traits & (IS_LOCAL | IS_CALL | IS_RETURN)))
			qemu_plugin_register_vcpu_mem_cb(each, on_access, QEMU_NO_REGISTERS,
											 QEMU_READS_AND_WRITES, &block->instructions[i]);
	}
	return block;
}

/*
 * An x86 instruction that crosses into the next page is listed as the last of its block, but
 * QEMU then leaves it for a block of its own.  Counts would so depend on where the linker has
 * put the code.  A last instruction that may be such a one is counted only when it runs.
 */
static void attach_to_block
CALLBACK_TAKING(QemuBlock *theirs)
{
	size_t count = qemu_plugin_tb_n_insns(theirs);
	QemuInstruction *first = qemu_plugin_tb_get_insn(theirs, 0);
	QemuInstruction *last = qemu_plugin_tb_get_insn(theirs, count - 1);

	if (!knows_guest_base)
	{
		guest_base = (uintptr_t) qemu_plugin_insn_haddr(first) - qemu_plugin_insn_vaddr(first);
		knows_guest_base = true;
		qemu_plugin_reset(plugin_id, register_callbacks, NULL);
	}
	if (!is_worker)
		return;
	if (count > 1 &&
		qemu_plugin_insn_vaddr(last) % SMALLEST_PAGE > SMALLEST_PAGE - LONGEST_INSTRUCTION)
		qemu_plugin_register_vcpu_insn_exec_cb(last, on_block, QEMU_NO_REGISTERS,
											   new_block(theirs, --count, 1));
	qemu_plugin_register_vcpu_tb_exec_cb(theirs, on_block, QEMU_NO_REGISTERS,
										 new_block(theirs, 0, count));
}

static void enter_kernel
CALLBACK_TAKING(unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3, uint64_t a4,
				uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8)
{
	call_under_way = (Syscall){kind_of_call(target, number), {a1, a2, a3, a4, a5, a6}};
	if ((int32_t) a1 != -1 || a3 != MARK_MAGIC)
		on_syscall(&call_under_way);
	else if (((const Mark *) guest_memory(a2))->kind == MARK_DEPARTURE)
	{
		is_worker = false;
		qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, NULL, NULL);
	}
	else
		on_mark(guest_memory(a2));
}

static void leave_kernel
CALLBACK_TAKING(unsigned cpu, int64_t number, int64_t result)
{
	if (call_under_way.kind == CALL_MMAP || call_under_way.kind == CALL_MUNMAP)
		forget_mappings();
	on_syscall_return(&call_under_way, result);
}

static void register_callbacks CALLBACK_TAKING_NOTHING
{
	if (is_worker)
		qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, attach_to_block, NULL);
	qemu_plugin_register_vcpu_syscall_cb(plugin_id, enter_kernel, NULL);
	qemu_plugin_register_vcpu_syscall_ret_cb(plugin_id, leave_kernel, NULL);
}

int
qemu_plugin_install(PluginId id, const QemuInfo *info, int argc, char **argv)
{
	target = find_target(info->target_name);
	if (target == NULL)
	{
		fprintf(stderr, "the plugin does not know the CPU %s\n", info->target_name);
		return 1;
	}
	plugin_id = id;
	arguments = calloc(argc + 1, sizeof(char *));
	memcpy(arguments, argv, argc * sizeof(char *));
	stream_path = plugin_argument("stream");
	on_installation();
	qemu_plugin_register_vcpu_tb_trans_cb(id, attach_to_block, NULL);
	return 0;
}
