/*
 * script.c
 *	  Runs the SQL of a path, with the caller's rights and no more.
 *
 * A worker logs in as the role that the caller logged in as, since the caller's
 * current role may have no right to log in.  It then takes on the current role as
 * a SECURITY DEFINER function would, which forbids SET ROLE and its like.  That
 * must last through the commit, where deferred triggers run.  But the server wants
 * every transaction to begin without it, so it is done anew for each.
 *
 * Nothing can make arbitrary SQL harmless: even a read-only transaction can fill the
 * disk or unlink a large object.  So a user's script runs only in a disposable cluster.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

#include "operations/operation.h"
#include "operations/script.h"
#include "platform/settings.h"
#include "scratch/schemas.h"

/* Our scripts run as a superuser, so they must not find the caller's temporary tables first. */
#define OUR_SEARCH_PATH "pg_catalog, pg_temp"

typedef struct Setting
{
	const char *name;
	const char *value;
	char *value_before;
	bool was_placeholder; /* for a module that had not been loaded */
} Setting;

typedef struct Script
{
	List *settings;
	List *set_up; /* of statements, as text */
	const char *step;
	SPIPlanPtr plan;
	Oid role;
	ParamListInfo parameters;
	int64 rows;

	/* To go back to, after a statement. */
	Oid own_role;
	int own_context;
} Script;

/* The script whose settings are in force, or NULL. */
static const Script *applied;

static Oid parameter_types[] = {INT4OID, INT8OID};

static Setting *
new_setting(const char *name, const char *value)
{
	Setting *setting = palloc0(sizeof(Setting));

	setting->name = name;
	setting->value = value;
	return setting;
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
		VariableSetStmt *set =
			IsA(raw->stmt, VariableSetStmt) ? (VariableSetStmt *) raw->stmt : NULL;
		char *statement =
			pnstrdup(text + raw->stmt_location, raw->stmt_len > 0 ? raw->stmt_len : strlen(text));

		if (IsA(raw->stmt, TransactionStmt))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("the SQL of a path must not begin or end transactions"),
					errdetail("Only its last statement is repeated, and each is a transaction."),
					errhint("Put several statements into a function, or use pgbench."));
		if (raw == llast(statements))
			script->step = statement;
		else if (set != NULL && set->kind == VAR_SET_VALUE)
			script->settings =
				lappend(script->settings, new_setting(set->name, ExtractSetVariableArgs(set)));
		else
			script->set_up = lappend(script->set_up, statement);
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
	const Caller *caller = &me->participant->segment->caller;
	Script *script = parse_script(text);
	const char *search_path = author == USERS_SCRIPT ? caller->search_path : OUR_SEARCH_PATH;
	Oid schema_number = ((SharedScript *) me->shared)->schema_number;

	/* A schema that we have not made must not be named, or anybody could make it. */
	if (OidIsValid(schema_number))
		search_path =
			psprintf("%s%s%s", scratch_schema_name(schema_number),
					 search_path[strspn(search_path, " ")] != '\0' ? ", " : "", search_path);
	script->settings = lcons(new_setting("search_path", search_path), script->settings);
	script->role = author == USERS_SCRIPT ? caller->current_role : BOOTSTRAP_SUPERUSERID;
	script->parameters = makeParamList(lengthof(parameter_types));
	for (size_t i = 0; i < lengthof(parameter_types); i++)
		script->parameters->params[i] =
			(ParamExternData){.pflags = PARAM_FLAG_CONST, .ptype = parameter_types[i]};
	GetUserIdAndSecContext(&script->own_role, &script->own_context);
	return script;
}

/* The transaction must have done nothing yet. */
static void
take_on_role(const Script *script)
{
	SetUserIdAndSecContext(script->role, script->own_context | SECURITY_LOCAL_USERID_CHANGE);
	XactIsoLevel = DefaultXactIsoLevel;
	PushActiveSnapshot(GetTransactionSnapshot());
}

static void
commit_in_role(const Script *script, MemoryContext callers)
{
	PopActiveSnapshot();
	CommitTransactionCommand();
	SetUserIdAndSecContext(script->own_role, script->own_context);
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	MemoryContextSwitchTo(callers);
}

/* Runs the statement in a transaction of its own, or else the prepared step.  Counts its rows, and keeps none. */
static int64
run_statement(PathWorker *me, const Script *script, const char *statement)
{
	MemoryContext callers = CurrentMemoryContext;
	SPIExecuteOptions options = {.params = script->parameters, .dest = None_Receiver};
	int outcome;
	int64 rows;

	script->parameters->params[0].value = Int32GetDatum(me->number);
	script->parameters->params[1].value = Int64GetDatum(me->steps);
	take_on_role(script);
	SPI_connect();
	outcome = statement == NULL ? SPI_execute_plan_extended(script->plan, &options)
								: SPI_execute_extended(statement, &options);
	if (outcome < 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a path cannot run this statement: %s", SPI_result_code_string(outcome)));
	rows = (int64) SPI_processed;
	SPI_finish();
	commit_in_role(script, callers);
	return rows;
}

static bool
is_placeholder(const char *name)
{
	return (GetConfigOptionFlags(name, true) & GUC_CUSTOM_PLACEHOLDER) != 0;
}

/* Another side may run in this worker with other settings, so each puts back what it found. */
static void
apply_settings(const Script *script)
{
	MemoryContext callers = CurrentMemoryContext;
	ListCell *cell;

	foreach(cell, script->settings)
	{
		Setting *setting = lfirst(cell);
		const char *before = GetConfigOption(setting->name, true, false);

		setting->value_before = before != NULL ? pstrdup(before) : NULL;
		setting->was_placeholder = is_placeholder(setting->name);
	}
	applied = script;
	take_on_role(script);
	foreach(cell, script->settings)
		SetConfigOption(((Setting *) lfirst(cell))->name, ((Setting *) lfirst(cell))->value,
						superuser() ? PGC_SUSET : PGC_USERSET, PGC_S_SESSION);
	commit_in_role(script, callers);
}

/*
 * Anyone may give a placeholder any value, which the server checks against their rights
 * once its module is loaded.  So such a value goes back only as the script's role, and
 * only while it is still a placeholder.
 */
void
restore_script_settings(void)
{
	const Script *script = applied;
	ListCell *cell;

	if (script == NULL)
		return;
	applied = NULL;
	SetUserIdAndSecContext(script->role, script->own_context);
	foreach(cell, script->settings)
	{
		Setting *setting = lfirst(cell);
		bool unchecked = is_placeholder(setting->name);

		(void) set_config_option(
			setting->name, setting->was_placeholder && !unchecked ? NULL : setting->value_before,
			unchecked ? PGC_USERSET : PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SET, true, DEBUG1,
			false);
		if (setting->value_before != NULL)
			pfree(setting->value_before);
	}
	SetUserIdAndSecContext(script->own_role, script->own_context);
}

void
set_script_up(PathWorker *me, const char *text, ScriptAuthor author)
{
	MemoryContext callers = CurrentMemoryContext;
	Script *script = script_for(me, text, author);
	ListCell *cell;

	if (script->set_up == NIL)
		return;
	take_on_role(script);
	((SharedScript *) me->shared)->schema_number = make_scratch_schema();
	commit_in_role(script, callers);

	script = script_for(me, text, author);
	apply_settings(script);
	foreach(cell, script->set_up) run_statement(me, script, lfirst(cell));
	restore_script_settings();
}

void
join_script(PathWorker *me, const char *text, ScriptAuthor author)
{
	MemoryContext callers = CurrentMemoryContext;
	Script *script = me->state = script_for(me, text, author);

	apply_settings(script);
	take_on_role(script);
	SPI_connect();
	script->plan = SPI_prepare(script->step, lengthof(parameter_types), parameter_types);
	SPI_keepplan(script->plan);
	SPI_finish();
	commit_in_role(script, callers);
	restore_script_settings();
}

void
enter_script(PathWorker *me)
{
	apply_settings(me->state);
}

void
run_prepared_statement(PathWorker *me)
{
	Script *script = me->state;

	script->rows += run_statement(me, script, NULL);
}

void
plan_and_run_statement(PathWorker *me)
{
	Script *script = me->state;

	script->rows += run_statement(me, script, script->step);
}

void
leave_script(PathWorker *me)
{
	restore_script_settings();
}

int64
rows_processed(PathWorker *me)
{
	return ((Script *) me->state)->rows;
}

char *
query_value(PathWorker *me, const char *query)
{
	MemoryContext callers = CurrentMemoryContext;
	Script *script = script_for(me, query, OUR_SCRIPT);
	char *value = NULL;

	apply_settings(script);
	take_on_role(script);
	SPI_connect();
	if (SPI_execute(query, true, 1) == SPI_OK_SELECT && SPI_processed > 0)
		value = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	value = value != NULL ? MemoryContextStrdup(callers, value) : NULL;
	SPI_finish();
	commit_in_role(script, callers);
	restore_script_settings();
	return value;
}
