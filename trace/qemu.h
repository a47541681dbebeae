/*
 * qemu.h
 *	  The part of QEMU's interface for plugins that we use.
 *
 * Distributions ship no header for it.  The tools define PLUGIN_VERSION to suit the QEMU at
 * hand: 1 up to QEMU 8, 2 up to 11.0, and 7 from 11.1.
 */
#ifndef TRACE_QEMU_H
#define TRACE_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t PluginId;
typedef struct QemuBlock QemuBlock;
typedef struct QemuInstruction QemuInstruction;

/* It has further fields. */
typedef struct QemuInfo
{
	const char *target_name;
} QemuInfo;

#define QEMU_NO_REGISTERS 0
#define QEMU_READS_AND_WRITES 3

/* Version 7 passes these callbacks a last argument of our choice, where older ones pass our ID first. */
#if PLUGIN_VERSION >= 7
#define CALLBACK_TAKING(...) (__VA_ARGS__, void *unused)
#define CALLBACK_TAKING_NOTHING (void *unused)
#else
#define CALLBACK_TAKING(...) (PluginId unused, __VA_ARGS__)
#define CALLBACK_TAKING_NOTHING (PluginId unused)
#endif

typedef void OnReset CALLBACK_TAKING_NOTHING;
typedef void OnTranslation CALLBACK_TAKING(QemuBlock *);
typedef void OnSyscall CALLBACK_TAKING(unsigned cpu, int64_t number, uint64_t, uint64_t, uint64_t,
									   uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
typedef void OnSyscallReturn CALLBACK_TAKING(unsigned cpu, int64_t number, int64_t result);
typedef void OnExecution(unsigned cpu, void *data);
typedef void OnAccess(unsigned cpu, uint32_t kind, uint64_t address, void *data);

/* Before version 7 these four have no last argument, and do not mind being given one. */
extern void qemu_plugin_reset(PluginId, OnReset *, void *unused);
extern void qemu_plugin_register_vcpu_syscall_cb(PluginId, OnSyscall *, void *unused);
extern void qemu_plugin_register_vcpu_syscall_ret_cb(PluginId, OnSyscallReturn *, void *unused);
extern void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, OnTranslation *, void *unused);

extern void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock *, OnExecution *, int registers,
												 void *data);
extern void qemu_plugin_register_vcpu_insn_exec_cb(QemuInstruction *, OnExecution *, int registers,
												   void *data);
extern void qemu_plugin_register_vcpu_mem_cb(QemuInstruction *, OnAccess *, int registers,
											 int accesses, void *data);
extern size_t qemu_plugin_tb_n_insns(const QemuBlock *);
extern QemuInstruction *qemu_plugin_tb_get_insn(const QemuBlock *, size_t number);
extern size_t qemu_plugin_insn_size(const QemuInstruction *);
extern uint64_t qemu_plugin_insn_vaddr(const QemuInstruction *);
extern void *qemu_plugin_insn_haddr(const QemuInstruction *);
extern unsigned qemu_plugin_mem_size_shift(uint32_t kind);
extern bool qemu_plugin_mem_is_store(uint32_t kind);

/* A plugin provides these. */
extern __attribute__((visibility("default"))) int qemu_plugin_version;
extern __attribute__((visibility("default"))) int qemu_plugin_install(PluginId, const QemuInfo *,
																	  int argc, char **argv);

#endif /* TRACE_QEMU_H */
