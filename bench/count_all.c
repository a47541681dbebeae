/*
 * count_all.c
 *	  A plugin for qemu-user that counts all that a process does, and appends that to a file as it exits.
 *
 * The tracer needs marks from the code that it counts, which another module does not make.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/qemu.h"
#include "trace/targets.h"

#define X86_CLOCK_GETTIME 228
#define X86_EXIT_GROUP 231

typedef struct Counts
{
	long instructions;
	long atomics;
	long system_calls;
} Counts;

int qemu_plugin_version = PLUGIN_VERSION;

static Counts counts;
static const char *path;
static pid_t counted_process;

static void
on_block(unsigned cpu, void *block)
{
	counts.instructions += ((Counts *) block)->instructions;
	counts.atomics += ((Counts *) block)->atomics;
}

static void on_translation
CALLBACK_TAKING(QemuBlock *theirs)
{
	Counts *block = calloc(1, sizeof(Counts));

	for (size_t i = 0; i < qemu_plugin_tb_n_insns(theirs); i++)
	{
		QemuInstruction *each = qemu_plugin_tb_get_insn(theirs, i);
		int traits = find_target("x86_64")->classify(qemu_plugin_insn_haddr(each),
													 qemu_plugin_insn_size(each));

		block->instructions++;
		block->atomics += (traits & IS_ATOMIC) != 0;
	}
	qemu_plugin_register_vcpu_tb_exec_cb(theirs, on_block, QEMU_NO_REGISTERS, block);
}

static void on_syscall
CALLBACK_TAKING(unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3, uint64_t a4,
				uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8)
{
	FILE *file = number == X86_EXIT_GROUP ? fopen(path, "a") : NULL;

	/* A child starts with its parent's counts. */
	if (counted_process != getpid())
		counts = (Counts){0};
	counted_process = getpid();

	/* Outside an emulator, reading the clock is no system call. */
	counts.system_calls += number != X86_CLOCK_GETTIME;
	if (file == NULL)
		return;
	fprintf(file, "%ld %ld %ld\n", counts.instructions, counts.atomics, counts.system_calls);
	fclose(file);
}

/* The one argument is "to=PATH". */
int
qemu_plugin_install(PluginId id, const QemuInfo *info, int argc, char **argv)
{
	path = strdup(argv[0] + strlen("to="));
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation, NULL);
	qemu_plugin_register_vcpu_syscall_cb(id, on_syscall, NULL);
	return 0;
}
