/*
 * invalidation.c
 *	  The path through the queue of shared invalidation messages.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/sinval.h"
#include "utils/inval.h"

#include "operations/path.h"

/* A worker's state is the number of its steps in which it received anything. */
static void
remember_no_messages(PathWorker *me)
{
	me->state = palloc0(sizeof(int64));
}

static void
send_and_receive(PathWorker *me)
{
	SharedInvalidationMessage message = {
		.rc = {.id = SHAREDINVALRELCACHE_ID, .dbId = MyDatabaseId, .relId = FIRST_SCRATCH_OID}};
	uint64 received_before = SharedInvalidMessageCounter;

	SendSharedInvalidMessages(&message, 1);
	AcceptInvalidationMessages();
	*(int64 *) me->state += SharedInvalidMessageCounter != received_before;
}

static bool
received_messages(PathWorker *me)
{
	return *(int64 *) me->state == me->steps;
}

DEFINE_PATH(invalidation,
			.stresses = "sends one invalidation message, and takes in all that have been sent",
			.stands_for = "DDL and temporary tables beside many sessions",
			.source_files = "sinval sinvaladt", .harm = "floods invalidations",
			.join = remember_no_messages, .step = send_and_receive,
			.proof = "the server counts messages received in each step",
			.prove = received_messages);
