/*
 * custom.h
 *	  The user's own lock, from "make CUSTOM_LOCK=path/to/mine.h".
 */
#include "build_facts.h"

#include CUSTOM_LOCK_HEADER
