/*
 * session.c
 *	  Carries a session's settings and libraries over to other processes.
 *
 * Parallel query does the same, but its RestoreGUCState() works only once, in a process
 * that is just starting.  Our workers change sides, and so sessions, in every slice.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc_tables.h"
#include "utils/snapmgr.h"
#include "utils/varlena.h"

#include "compat.h"
#include "operations/session.h"
#include "platform/settings.h"

/* A session is a list of two lists: the libraries' names, and the settings. */
#define libraries_of(session) ((List *) linitial(session))
#define settings_of(session) ((List *) lsecond(session))

/* These go last, as they may give up the right to set the others. */
static const char *const identity[] = {"session_authorization", "role"};

/* spinbench sets these for its own query.  A file's session must not inherit them. */
static const char *const set_by_client[] = {"search_path", "client_min_messages",
											"extra_float_digits"};

static List *
loaded_libraries(void)
{
	Size size = EstimateLibraryStateSpace();
	char *names = palloc(size);
	List *libraries = NIL;

	SerializeLibraryState(size, names);
	for (char *name = names; *name != '\0'; name += strlen(name) + 1)
		if (strstr(last_dir_separator(name), MODULE_NAME) == NULL)
			libraries = lappend(libraries, makeString(name));
	return libraries;
}

static List *
with_setting(List *settings, const char *name, GucContext rights, GucSource source)
{
	const char *value = GetConfigOption(name, false, false);

	return lappend(settings,
				   list_make4(makeString(pstrdup(name)), makeString(pstrdup(value ? value : "")),
							  makeInteger(rights), makeInteger(source)));
}

List *
capture_session(void)
{
	int count;
	struct config_generic **all = all_settings(&count);
	List *settings = NIL;

	/*
	 * A value has been checked against the rights of whoever set it, unless its module is
	 * yet to be loaded.  What RESET ALL leaves alone belongs to one transaction.
	 */
	for (int i = 0; i < count; i++)
		if ((all[i]->source == PGC_S_SESSION || all[i]->source == PGC_S_CLIENT) &&
			all[i]->context >= PGC_SUSET && !(all[i]->flags & GUC_NO_RESET_ALL))
			settings =
				with_setting(settings, all[i]->name,
							 all[i]->flags & GUC_CUSTOM_PLACEHOLDER ? all[i]->scontext : PGC_SUSET,
							 all[i]->source);
	for (size_t i = 0; i < lengthof(identity); i++)
		settings = with_setting(settings, identity[i], PGC_USERSET, PGC_S_SESSION);
	return list_make2(loaded_libraries(), settings);
}

void
adopt_session(const List *session)
{
	ListCell *cell;

	foreach(cell, libraries_of(session)) load_file(strVal(lfirst(cell)), false);
	ResetAllOptions();
	foreach(cell, settings_of(session))
	{
		List *setting = lfirst(cell);
		const char *name = strVal(linitial(setting));
		GucContext rights = intVal(lthird(setting));

		/* A placeholder that a role had no right to set is dropped, as when its module is loaded. */
		(void) set_config_option(name, strVal(lsecond(setting)), rights, intVal(lfourth(setting)),
								 GUC_ACTION_SET, true, strchr(name, '.') ? WARNING : ERROR, false);
	}
}

void
require_nothing_private(void)
{
	PushActiveSnapshot(GetTransactionSnapshot());
	SPI_connect();
	SPI_execute(
		"SELECT 'the temporary ' || pg_catalog.pg_describe_object(classid, objid, 0) "
		"FROM pg_catalog.pg_depend WHERE refobjid = pg_catalog.pg_my_temp_schema() AND refobjid <> 0 "
		"AND refclassid = 'pg_catalog.pg_namespace'::pg_catalog.regclass "
		"UNION ALL SELECT 'the prepared statement ' || name FROM pg_catalog.pg_prepared_statements "
		"UNION ALL SELECT 'the cursor ' || name FROM pg_catalog.pg_cursors WHERE is_holdable "
		"UNION ALL SELECT 'a LISTEN to ' || pg_catalog.pg_listening_channels()",
		false, 1);
	if (SPI_processed > 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("the set-up leaves %s, which only its own session can use",
					   SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1)),
				errhint("The last statement is prepared and repeated by many other processes. "
						"An UNLOGGED table may serve for a temporary one."));
	SPI_finish();
	PopActiveSnapshot();
}

/* SET would take a list in quotes for one element. */
static void
put_set_statement(StringInfo out, const char *name, const char *value)
{
	List *elements = list_make1(pstrdup(value));
	ListCell *cell;

	if (GetConfigOptionFlags(name, false) & GUC_LIST_QUOTE)
		(void) SplitGUCList(pstrdup(value), ',', &elements);
	appendStringInfo(out, "SET %s =%s", quote_identifier(name), elements == NIL ? " ''" : "");
	foreach(cell, elements) appendStringInfo(out, "%s %s", cell == list_head(elements) ? "" : ",",
											 quote_literal_cstr(lfirst(cell)));
	appendStringInfoString(out, "; ");
}

char *
session_as_statements(void)
{
	List *session = capture_session();
	StringInfo out = makeStringInfo();
	ListCell *cell;

	/* Only a superuser can have used LOAD.  Another installation of the same server has another folder. */
	foreach(cell, libraries_of(session))
	{
		const char *path = strVal(lfirst(cell));

		if (superuser_arg(GetAuthenticatedUserId()))
			appendStringInfo(
				out, "LOAD %s; ",
				quote_literal_cstr(path_is_prefix_of_path(pkglib_path, path)
									   ? psprintf("$libdir%s", path + strlen(pkglib_path))
									   : path));
	}
	for (size_t i = 0; i < lengthof(set_by_client); i++)
		appendStringInfo(out, "RESET %s; ", set_by_client[i]);
	foreach(cell, settings_of(session))
	{
		List *setting = lfirst(cell);

		if (intVal(lfourth(setting)) == PGC_S_SESSION)
			put_set_statement(out, strVal(linitial(setting)), strVal(lsecond(setting)));
	}
	return out->data;
}
