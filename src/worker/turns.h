/*
 * turns.h
 *	  Taking turns in a traced round.  turns.c has the protocol.
 */
#ifndef WORKER_TURNS_H
#define WORKER_TURNS_H

#include "platform/tracer.h"
#include "worker/worker.h"

extern int my_rank;

extern void await_turn(bool poll);
extern void wake_next_in_line(void);
extern void pass_turn(void);
extern void idle_lap(void);

/* staging.c */
extern void stage_busy_lock(Participant *me);

#endif /* WORKER_TURNS_H */
