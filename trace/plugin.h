/*
 * plugin.h
 *	  What our two plugins for qemu-user share: the tracer, and the simulator.
 *
 * QEMU translates the server a block of instructions at a time, and lets a plugin attach
 * calls to each block and to each access to memory.  plugin.c does that, and calls the hooks
 * below, which tracer.c and simulator/simulator.c each provide.  src/common/trace_marks.h has
 * what the extension tells a plugin, and stream.h what a plugin writes.
 */
#ifndef TRACE_PLUGIN_H
#define TRACE_PLUGIN_H

#include "output.h"
#include "qemu.h"
#include "targets.h"

typedef struct Instruction
{
	uint64_t place;
	uint16_t before_end; /* the instructions from this one to the end of its block */
	uint16_t traits;
} Instruction;

typedef struct Block
{
	uint64_t start;
	uint64_t end;
	Work work; /* of running it once */
	uint64_t counted_runs;
	struct Block *next_counted;
	const Instruction *last;
	uint64_t last_start;
	Instruction instructions[];
} Block;

typedef struct Syscall
{
	CallKind kind;
	uint64_t arguments[6];
} Syscall;

/* plugin.c */
extern const Target *target;
extern Mark worker; /* with which this process asked to be watched */
extern const char *plugin_argument(const char *name);
extern void start_watching(const Mark *mark);
extern void put_mark(const Mark *mark);
extern void count_run_of(Block *block);
extern void put_counted_blocks(uint8_t flags);

/* calls.c */
extern int call_depth;
extern const Block *running_block;
extern bool follow_calls(const Block *block);
extern void forget_calls(void);
extern bool is_in_left_out_function(void);
extern Site site_of(const Instruction *instruction, int outermost_depth);
extern bool find_lwlock_tranche(uint64_t address, uint16_t *tranche);

/* The hooks. */
extern void on_installation(void);
extern void on_mark(Mark *mark);
extern void attach_to_instruction(QemuInstruction *theirs, Instruction *ours);
extern OnExecution on_block;
extern OnAccess on_access;
extern void on_syscall(const Syscall *call);
extern void on_syscall_return(const Syscall *call, int64_t result);

#endif /* TRACE_PLUGIN_H */
