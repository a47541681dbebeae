/*
 * ttas.h
 *	  An unlocked test in the wait loop only.  Should this CPU have TAS_SPIN?
 */
#include "locks/parts/ttas_attempts.h"

#define LOCK_DESCRIPTION "an unlocked test in the wait loop only, as TAS_SPIN"
