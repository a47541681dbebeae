/*
 * server_settings.c
 *	  How two servers' settings differ.
 */
#include "postgres_fe.h"

#include "server_settings.h"

/* Free text is left out: it could name a host, a user or a path. */
static const Json *
changed_settings(Session *session)
{
	return require_json(
		session,
		"SELECT coalesce(json_agg(name || '=' || current_setting(name) ORDER BY name), '[]') FROM pg_settings "
		"WHERE setting <> boot_val AND vartype <> 'string' AND context <> 'internal' "
		"AND name NOT IN ('port', 'huge_pages')",
		0, NULL);
}

static const char *
not_shared(const Json *settings, const Json *others)
{
	StringInfoData text;

	initStringInfo(&text);
	for (const Json *setting = json_first(settings); setting; setting = setting->next)
		if (!json_has_string(others, setting->text))
			appendStringInfo(&text, "%s%s", text.len > 0 ? ", " : "", setting->text);
	return text.data;
}

/* Adds the fact "settings" to both environments, if they differ in any. */
void
note_differing_settings(Session *baseline, Session *candidate, Json *environments[2])
{
	const Json *settings[] = {changed_settings(baseline), changed_settings(candidate)};
	const char *own[] = {not_shared(settings[0], settings[1]),
						 not_shared(settings[1], settings[0])};

	if (*own[0] == '\0' && *own[1] == '\0')
		return;
	for (int side = 0; side < 2; side++)
		json_add_string(environments[side], "settings",
						*own[side] ? own[side] : "the defaults of these");
}
