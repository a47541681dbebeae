/*
 * tight.h
 *	  The callbacks of the tight loop round a lock, on which a ring builds.
 */
#ifndef OPERATIONS_TIGHT_H
#define OPERATIONS_TIGHT_H

#include "operations/operation.h"

/* The timed loop's state, for the slice that is under way. */
extern Contender running_contender;

extern SideMemory lock_memory(const Side *side);
extern void lock_set_up(Participant *me);
extern void lock_join(Participant *me);
extern void lock_open_slice(Participant *me);
extern void lock_enter_slice(Participant *me);
extern void lock_note_phase(Participant *me, Phase from, Phase to);
extern uint32 lock_repeat(Participant *me, uint32 stint);
extern void lock_leave_slice(Participant *me);
extern void lock_check(Participant *me);
extern void lock_describe(const Participant *leader, Measurement *measurement, TrialFacts *facts);

#endif /* OPERATIONS_TIGHT_H */
