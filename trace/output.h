/*
 * output.h
 *	  A plugin's end of the stream, and its translation of addresses into places.
 */
#ifndef TRACE_OUTPUT_H
#define TRACE_OUTPUT_H

#include "stream.h"

/* The emulator keeps the server's memory this far from where the server believes it to be. */
extern uintptr_t guest_base;
#define guest_memory(address) ((void *) (guest_base + (address)))

extern const char *stream_path;

extern void put_record(const Record *record, const void *more, size_t more_size);
extern void flush_records(void);

/* To be called whenever the process maps or unmaps memory. */
extern void forget_mappings(void);

/* These give 0 for an address that is not in shared memory, or not in a file of code. */
extern uint64_t shared_place(uint64_t address);
extern uint64_t code_place(uint64_t address);
extern bool is_in_c_library(uint64_t place);

#endif /* TRACE_OUTPUT_H */
