/*
 * round_call.h
 *	  spinlock_round(), through which spinbench's scheduler runs its rounds.
 */
#ifndef SQL_ROUND_CALL_H
#define SQL_ROUND_CALL_H

#include "fmgr.h"

extern void answer_round_call(FunctionCallInfo fcinfo);

#endif /* SQL_ROUND_CALL_H */
