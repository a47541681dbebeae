/*
 * base.h
 *	  The first include of every file in this folder.
 *
 * Like PostgreSQL's src/common, this code is compiled into the server's module
 * and into the client.  It may use palloc(), but it raises no error, reads no
 * clock and knows nothing of SQL or processes.
 */
#ifndef COMMON_BASE_H
#define COMMON_BASE_H

#ifdef FRONTEND
#include "postgres_fe.h"
#else
#include "postgres.h"
#endif

#include <math.h>

#include "common/units.h"

#endif /* COMMON_BASE_H */
