/*
 * slru.c
 *	  Paths that look things up in the SLRU caches.
 */
#include "postgres.h"

#include "access/clog.h"
#include "access/multixact.h"
#include "access/xact.h"
#include "utils/resowner.h"

#include "operations/path.h"

#define TRANSACTIONS 64

/* Each pair of transactions makes one.  They fill several pages, and far exceed a backend's own cache. */
#define MULTIXACTS (TRANSACTIONS * TRANSACTIONS)

/* Half of all look-ups are of so few multixacts that a backend's own cache can hold them. */
#define HOT_MULTIXACTS 64
#define LOOKUPS_PER_TRANSACTION 64

/* The set-up fills this in. */
typedef struct Known
{
	TransactionId
		transactions[TRANSACTIONS]; /* the even ones committed, and the odd ones aborted */
	MultiXactId multixacts[MULTIXACTS];
} Known;

static void
make_transactions(PathWorker *me)
{
	Known *known = me->shared;
	MemoryContext memory = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;

	for (int i = 0; i < TRANSACTIONS; i++)
	{
		BeginInternalSubTransaction(NULL);
		known->transactions[i] = GetCurrentTransactionId();
		if (i % 2 == 0)
			ReleaseCurrentSubTransaction();
		else
			RollbackAndReleaseCurrentSubTransaction();
		MemoryContextSwitchTo(memory);
		CurrentResourceOwner = owner;
	}
}

/* TransactionIdDidCommit() would answer a repeated question from a cache of its own. */
static void
look_up_status(PathWorker *me)
{
	uint32 which = path_random(me, TRANSACTIONS);
	XLogRecPtr commit_record;
	XidStatus status =
		TransactionIdGetStatus(((Known *) me->shared)->transactions[which], &commit_record);

	require_result(status ==
					   (which % 2 == 0 ? TRANSACTION_STATUS_COMMITTED : TRANSACTION_STATUS_ABORTED),
				   "gave a transaction the wrong status");
}

DEFINE_PATH(xact_status,
			.stresses = "looks up the status of a recent transaction, on one page of pg_xact",
			.stands_for = "reading new rows, which have no hint bits yet",
			.source_files = "clog slru", .harm = "uses up transaction IDs",
			.shared_size = sizeof(Known), .set_up = make_transactions, .step = look_up_status,
			.proof = "each status is the one that the transaction ended with");

static void
make_multixacts(PathWorker *me)
{
	Known *known = me->shared;

	make_transactions(me);
	MultiXactIdSetOldestMember();
	for (int i = 0; i < MULTIXACTS; i++)
	{
		MultiXactMember members[] = {
			{known->transactions[i / TRANSACTIONS], MultiXactStatusForKeyShare},
			{known->transactions[i % TRANSACTIONS], MultiXactStatusForShare}};

		known->multixacts[i] = MultiXactIdCreateFromMembers(lengthof(members), members);
	}
}

static void
look_up_members(PathWorker *me)
{
	const Known *known = me->shared;
	uint32 which = path_random(me, me->steps % 2 == 0 ? HOT_MULTIXACTS : MULTIXACTS);
	MultiXactMember *members;
	int count = GetMultiXactIdMembers(known->multixacts[which], &members, false, false);

	/* The members may come in either order. */
	require_result(count == 2 &&
					   members[0].xid + members[1].xid ==
						   known->transactions[which / TRANSACTIONS] +
							   known->transactions[which % TRANSACTIONS],
				   "gave a multixact the wrong members");
	pfree(members);
	if (me->steps % LOOKUPS_PER_TRANSACTION == 0)
		next_transaction();
}

DEFINE_PATH(multixact,
			.stresses = "looks up the members of one of 4,096 multixacts, 64 to a transaction",
			.stands_for = "reading rows that many foreign keys have locked",
			.source_files = "multixact slru", .harm = "writes WAL and uses up transaction IDs",
			.shared_size = sizeof(Known), .set_up = make_multixacts, .step = look_up_members,
			.proof = "each multixact has the members that it was made with");
