/*
 * turns.h
 *	  Taking turns in a round under the tracer or the simulator.  turns.c has the protocol.
 */
#ifndef WORKER_TURNS_H
#define WORKER_TURNS_H

#include "platform/tracer.h"
#include "worker/worker.h"

/* turns.c */
extern int my_rank;
extern void await_turn(void);
extern void pass_turn(void);
extern void await_others_asleep(void);
extern void warm_up_alone(Participant *me);
extern void seed_servers_random_numbers(void);
extern bool has_drawn_random_numbers(void);

/* Each begins in the worker's first turn, in which it has connected. */
extern void count_sides(void); /* counting.c */
extern void run_simulated(Participant *me); /* simulated.c */

#endif /* WORKER_TURNS_H */
