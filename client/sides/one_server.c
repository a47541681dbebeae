/*
 * one_server.c
 *	  Locks and paths in one server, run through the extension's SQL functions.
 */
#include "postgres_fe.h"

#include "sides/sides.h"
#include "support/errors.h"

/* Quoted as in the text of an array or a row. */
static void
put_element(StringInfo out, const char *text)
{
	appendStringInfoChar(out, '"');
	for (; *text != '\0'; text++)
	{
		if (*text == '"' || *text == '\\')
			appendStringInfoChar(out, '\\');
		appendStringInfoChar(out, *text);
	}
	appendStringInfoChar(out, '"');
}

/* Each of these puts the text of an SQL value, and returns it. */
static const char *
workload_literal(StringInfo out, const Workload *workload)
{
	for (const WorkloadField *field = workload_fields; field->name; field++)
	{
		appendStringInfoChar(out, field == workload_fields ? '(' : ',');
		if (field_text(workload, field) != NULL)
			put_element(out, field_text(workload, field));
	}
	appendStringInfoChar(out, ')');
	return out->data;
}

static const char *
names_literal(StringInfo out, const SideList *sides, int instance)
{
	for (int side = 0; side < sides->count; side++)
	{
		appendStringInfoChar(out, side == 0 ? '{' : ',');
		put_element(out,
					sides->layouts > 0 ? psprintf("%s#%d", sides->names[side], instance)
									   : sides->names[side]);
	}
	appendStringInfoChar(out, '}');
	return out->data;
}

/* The server takes the last workload for all further sides, and a message may be large. */
static const char *
workloads_literal(StringInfo out, const SideList *sides)
{
	int count = sides->count;
	StringInfoData one;

	for (bool same = true; same && count > 1; count -= same)
		for (const WorkloadField *field = workload_fields; field->name; field++)
			same &=
				!field_differs(&sides->workloads[count - 1], &sides->workloads[count - 2], field);
	initStringInfo(&one);
	for (int side = 0; side < count; side++)
	{
		resetStringInfo(&one);
		appendStringInfoChar(out, side == 0 ? '{' : ',');
		put_element(out, workload_literal(&one, &sides->workloads[side]));
	}
	pfree(one.data);
	appendStringInfoChar(out, '}');
	return out->data;
}

static const char *
slices_literal(StringInfo out, const RoundPlan *plan)
{
	for (const Slice *slice = plan->slices; slice < plan->slices + plan->slice_count; slice++)
		appendStringInfo(
			out, "%c%d," INT64_FORMAT "," INT64_FORMAT ",%d," INT64_FORMAT,
			slice == plan->slices ? '{' : ',', slice->side, slice->settle_ns, slice->measure_ns,
			slice->warm_up * SLICE_WARM_UP + slice->quick * SLICE_QUICK, slice->ends_at);
	appendStringInfoChar(out, '}');
	return out->data;
}

static const char *
counts_literal(StringInfo out, const int64 *counts, int count)
{
	for (int i = 0; i < count; i++)
		appendStringInfo(out, "%c" INT64_FORMAT, i == 0 ? '{' : ',', counts[i]);
	appendStringInfoChar(out, '}');
	return out->data;
}

/* One call of spinlock_run(), whose row is a result as it stands. */
bool
run_lock_once(Session *session, const char *lock, const Workload *workload, int workers,
			  int64 duration_ns, ResultRow *row)
{
	/* In seconds, because PostgreSQL 14 takes no count of microseconds above 32 bits. */
	PGresult *result = query(session, "SELECT to_json(r) FROM spinlock_run($1, $2, $3, $4) r",
							 PARAMETERS(lock, psprintf("%d", workers),
										workload_literal(makeStringInfo(), workload),
										psprintf("%.6f s", (double) duration_ns / NANOS_PER_SEC)));
	const char *problem;

	if (result == NULL)
		return false;
	problem = read_row(PQgetvalue(result, 0, 0), row);
	if (problem != NULL)
		tell("error", "could not read the server's answer: %s", problem);
	PQclear(result);
	return problem == NULL;
}

/*
 * Has the server refuse now whatever it would refuse later.  The row has the
 * lock's name and the workload as the server spells and calibrates them.
 */
ResultRow
try_lock(Session *session, const char *lock, const Workload *workload)
{
	ResultRow row;

	if (!run_lock_once(session, lock, workload, 1, SHORTEST_SLICE_NS, &row))
		give_up();
	return row;
}

bool
send_round(Session *session, const SideList *sides, const RoundPlan *plan)
{
	StringInfoData texts[4];
	bool sent;

	for (size_t i = 0; i < lengthof(texts); i++)
		initStringInfo(&texts[i]);
	sent = send_query(
		session,
		"SELECT measurement FROM spinlock_round($1, $2, $3, $4, $5, $6, $7, $8) ORDER BY side",
		PARAMETERS(names_literal(&texts[0], sides, plan->instance),
				   workloads_literal(&texts[1], sides), psprintf("%d", plan->row->workers),
				   slices_literal(&texts[2], plan),
				   counts_literal(&texts[3], plan->operations_before, sides->count),
				   psprintf(INT64_FORMAT, (int64) plan->seed), plan->trial ? "t" : "f",
				   plan->first ? "t" : "f"));

	/* A long command has many thousands of rounds. */
	for (size_t i = 0; i < lengthof(texts); i++)
		pfree(texts[i].data);
	return sent;
}

bool
finish_round(Session *session, int side_count, Measurement *by_side)
{
	PGresult *result = finish_query(session, false);
	bool valid = PQntuples(result) == side_count;

	for (int side = 0; valid && side < side_count; side++)
		valid = measurement_from_text(PQgetvalue(result, side, 0), &by_side[side]);
	if (result != NULL && !valid)
		tell("error", "could not read the server's answer");
	PQclear(result);
	return valid;
}

bool
run_one_server_round(Session *session, const SideList *sides, const RoundPlan *plan,
					 Measurement *by_side)
{
	return send_round(session, sides, plan) && finish_round(session, sides->count, by_side);
}

void
trace_sides(Session *session, const SideList *sides, int workers, int laps)
{
	PQclear(require_rows(session, "SELECT spinlock_trace($1, $2, $3, $4)",
						 PARAMETERS(names_literal(makeStringInfo(), sides, 0),
									psprintf("%d", workers), psprintf("%d", laps),
									workload_literal(makeStringInfo(), sides->workloads))));
}
