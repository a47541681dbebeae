/*
 * tracing.h
 *	  The leader's part in a traced round.
 */
#ifndef LEADER_TRACING_H
#define LEADER_TRACING_H

#include "launch/launcher.h"
#include "operations/operation.h"

/* Before the workers start. */
extern void describe_memory_to_tracer(Workers *workers);

/* Returns once the workers have taken all their turns and cleaned up. */
extern void supervise_turns(Workers *workers);

/* For client/sides/pgbench_trace.c: "begin", "client", or the purpose of the next turn. */
extern void mark_for_clients(const char *what);

#endif /* LEADER_TRACING_H */
