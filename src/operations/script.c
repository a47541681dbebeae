/*
 * script.c
 *	  Runs the SQL of a path as a client's session would, with the caller's rights and no more.
 *
 * One worker runs the set-up, and the others adopt its session.  Another side may run in
 * the same worker with another session, so each goes back to the caller's after a slice.
 *
 * Our own scripts run as a superuser, and a call from a SECURITY DEFINER function as that
 * function's owner.  Such a role is taken on as by that kind of function, which forbids
 * SET ROLE and statements that commit.  It must last through the commit, where deferred
 * triggers run.  But the server wants every transaction to begin without it, so it is
 * taken on anew for each.
 *
 * Nothing can make arbitrary SQL harmless: even a read-only transaction can fill the
 * disk or unlink a large object.  So a user's script runs only in a disposable cluster.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "utils/snapmgr.h"

#include "compat.h"
#include "operations/operation.h"
#include "operations/script.h"
#include "operations/session.h"
#include "platform/settings.h"
#include "scratch/schemas.h"

/* Our scripts run as a superuser, so they must not find the caller's temporary tables first. */
#define OUR_SEARCH_PATH "pg_catalog, pg_temp"

typedef struct Script
{
	List *set_up; /* of statements, as text */
	bool may_create; /* the set-up does more than change its session */
	const char *step;
	SPIPlanPtr plan;
	List *session;
	List *callers_session;
	Oid borrowed_role; /* InvalidOid if it runs in the session's own */
	ParamListInfo parameters;
	int64 rows;

	/* To go back to, after a statement in a borrowed role. */
	Oid own_role;
	int own_context;
} Script;

/* The script whose session is in force, or NULL. */
static const Script *entered;

static Oid parameter_types[] = {INT4OID, INT8OID};

static void
refuse_if_it_needs_a_client(const Node *statement)
{
	if (IsA(statement, TransactionStmt))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the SQL of a path must not begin or end transactions"),
				errdetail("Only its last statement is repeated, and each is a transaction."),
				errhint("Put several statements into a function, or use pgbench."));
	if (IsA(statement, CopyStmt) && ((const CopyStmt *) statement)->filename == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a worker has no client to COPY from or to"));
}

static Script *
parse_script(const char *text)
{
	Script *script = palloc0(sizeof(Script));
	List *statements = pg_parse_query(text);
	ListCell *cell;

	if (statements == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the SQL of a path must have a statement"));
	foreach(cell, statements)
	{
		RawStmt *raw = lfirst(cell);
		char *statement =
			pnstrdup(text + raw->stmt_location, raw->stmt_len > 0 ? raw->stmt_len : strlen(text));

		refuse_if_it_needs_a_client(raw->stmt);
		if (raw == llast(statements))
			script->step = statement;
		else
		{
			script->set_up = lappend(script->set_up, statement);
			script->may_create |= !IsA(raw->stmt, VariableSetStmt) && !IsA(raw->stmt, LoadStmt);
		}
	}
	return script;
}

void
accept_script(const char *text)
{
	if (!disposable_cluster)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("SQL of your own may do any harm, so it needs " MODULE_NAME
					   ".disposable_cluster to be on"),
				errhint("tools/sandbox starts such a cluster."));
	(void) parse_script(text);
}

static Script *
script_for(PathWorker *me, const char *text, ScriptAuthor author)
{
	Script *script = parse_script(text);

	script->borrowed_role = author == OUR_SCRIPT ? BOOTSTRAP_SUPERUSERID
												 : me->participant->segment->caller.borrowed_role;
	script->callers_session = capture_session();
	script->parameters = makeParamList(lengthof(parameter_types));
	for (size_t i = 0; i < lengthof(parameter_types); i++)
		script->parameters->params[i] =
			(ParamExternData){.pflags = PARAM_FLAG_CONST, .ptype = parameter_types[i]};
	GetUserIdAndSecContext(&script->own_role, &script->own_context);
	return script;
}

static void
borrow_role(const Script *script)
{
	if (OidIsValid(script->borrowed_role))
		SetUserIdAndSecContext(script->borrowed_role,
							   script->own_context | SECURITY_LOCAL_USERID_CHANGE);
}

/* Gives a borrowed role back, and begins a transaction with the session's defaults. */
static void
commit_and_begin(const Script *script)
{
	MemoryContext callers = CurrentMemoryContext;

	CommitTransactionCommand();
	if (OidIsValid(script->borrowed_role))
		SetUserIdAndSecContext(script->own_role, script->own_context);
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	MemoryContextSwitchTo(callers);
}

/* SPI only keeps the plan for us.  It could not run what must be a session's own statement, such as VACUUM. */
static SPIPlanPtr
prepare_statement(const char *statement)
{
	MemoryContext callers = CurrentMemoryContext;
	SPIPlanPtr plan;

	PushActiveSnapshot(GetTransactionSnapshot());
	SPI_connect();
	plan = SPI_prepare_cursor(statement, lengthof(parameter_types), parameter_types,
							  CURSOR_OPT_PARALLEL_OK);
	SPI_keepplan(plan);
	SPI_finish();
	PopActiveSnapshot();
	MemoryContextSwitchTo(callers);
	return plan;
}

/* This also tells a statement's own warnings from those of the server's checks; see launch/attach.c. */
static void
name_statement(void *text)
{
	errcontext("SQL statement \"%s\"", (const char *) text);
}

/* As for a client's Bind and Execute.  Counts the rows, and keeps none. */
static int64
run_plan(PathWorker *me, const Script *script, SPIPlanPtr prepared)
{
	CachedPlanSource *source = linitial(SPI_plan_get_plan_sources(prepared));
	Portal portal = CreateNewPortal();
	ErrorContextCallback context = {error_context_stack, name_statement,
									(void *) source->query_string};
	QueryCompletion completion;
	CachedPlan *plan;

	script->parameters->params[0].value = Int32GetDatum(me->number);
	script->parameters->params[1].value = Int64GetDatum(me->steps);
	portal->visible = false;
	error_context_stack = &context;
	PushActiveSnapshot(GetTransactionSnapshot());
	plan = GetCachedPlan(source, script->parameters, NULL, NULL);
	PortalDefineQuery(portal, NULL, source->query_string, source->commandTag, plan->stmt_list,
					  plan);
	PopActiveSnapshot();
	PortalStart(portal, script->parameters, 0, InvalidSnapshot);
	run_whole_portal(portal, !OidIsValid(script->borrowed_role), &completion);
	error_context_stack = context.previous;
	PortalDrop(portal, false);
	return (int64) completion.nprocessed;
}

int64
run_statement(PathWorker *me, const char *statement)
{
	const Script *script = entered;
	SPIPlanPtr plan;
	int64 rows;

	borrow_role(script);
	plan = prepare_statement(statement);
	rows = run_plan(me, script, plan);
	SPI_freeplan(plan);
	commit_and_begin(script);
	return rows;
}

static void
enter(const Script *script)
{
	entered = script;
	adopt_session(script->session);
	commit_and_begin(script);
}

void
restore_callers_session(void)
{
	const Script *script = entered;

	entered = NULL;
	if (script != NULL)
		adopt_session(script->callers_session);
}

static void
set_search_path(const char *first, const char *others)
{
	SetConfigOption(
		"search_path",
		psprintf("%s%s%s", first, others[strspn(others, " ")] != '\0' ? ", " : "", others),
		PGC_USERSET, PGC_S_SESSION);
}

void
set_script_up(PathWorker *me, const char *text, ScriptAuthor author)
{
	SharedScript *shared = me->shared;
	Script *script = script_for(me, text, author);
	ListCell *cell;

	entered = script;
	if (author == OUR_SCRIPT)
		set_search_path(OUR_SEARCH_PATH, "");
	commit_and_begin(script);
	if (script->may_create)
	{
		borrow_role(script);
		set_search_path(scratch_schema_name(make_scratch_schema()), namespace_search_path);
		commit_and_begin(script);
	}
	foreach(cell, script->set_up) run_statement(me, lfirst(cell));
	if (script->may_create && author == USERS_SCRIPT && MyBgworkerEntry != NULL)
		require_nothing_private();
	if (strlcpy(shared->session, nodeToString(capture_session()), sizeof(shared->session)) >=
		sizeof(shared->session))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the session's settings take more than %zu bytes", sizeof(shared->session)));
	restore_callers_session();
}

void
join_script(PathWorker *me, const char *text, ScriptAuthor author)
{
	Script *script = me->state = script_for(me, text, author);

	script->session = stringToNode(((SharedScript *) me->shared)->session);
	enter(script);
	borrow_role(script);
	script->plan = prepare_statement(script->step);
	commit_and_begin(script);
	restore_callers_session();
}

void
enter_script(PathWorker *me)
{
	enter(me->state);
}

void
run_prepared_statement(PathWorker *me)
{
	Script *script = me->state;

	borrow_role(script);
	script->rows += run_plan(me, script, script->plan);
	commit_and_begin(script);
}

void
plan_and_run_statement(PathWorker *me)
{
	Script *script = me->state;

	script->rows += run_statement(me, script->step);
}

void
leave_script(PathWorker *me)
{
	restore_callers_session();
}

int64
rows_processed(PathWorker *me)
{
	return ((Script *) me->state)->rows;
}
