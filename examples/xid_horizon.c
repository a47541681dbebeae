/*
 * xid_horizon.c
 *	  A path of your own: every worker scans the process array for the oldest
 *	  transaction that is still running.  Try it with
 *
 *		tools/bench paths examples/xid_horizon.c
 *		tools/patch --tree DIR my.patch --with examples/xid_horizon.c
 */
#include "postgres.h"

#include "access/transam.h"
#include "storage/procarray.h"

#include "operations/path.h"

static void
find_horizon(PathWorker *me)
{
	TransactionId horizon = GetOldestNonRemovableTransactionId(NULL);

	require_result(TransactionIdIsNormal(horizon), "found no horizon");
}

DEFINE_PATH(xid_horizon, .stresses = "computes the oldest transaction ID that must be kept",
			.stands_for = "VACUUM, and pruning when the horizon is unclear", .step = find_horizon,
			.proof = "each horizon is a normal transaction ID");
