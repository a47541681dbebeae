/*
 * shm_mq.c
 *	  A stand-in for the server's queues, which depends on two headers.
 */
#include "postgres.h"

#include "port/atomics.h"
#if __has_include("list.h")
#include "list.h"

const int listed = LISTED;
#endif

const size_t flag_size = sizeof(pg_atomic_flag);

int
shm_mq_work(void)
{
	return 1;
}
