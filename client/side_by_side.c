/*
 * side_by_side.c
 *	  Several results in one table, a column each.  They were measured apart, so
 *	  no figure here is worked out across columns.
 */
#include "postgres_fe.h"

#include "layout.h"
#include "phrases.h"
#include "reports.h"
#include "result.h"

/* Sections share a table only if they measured the same thing. */
static const char *
table_title(const Json *result, const Json *section)
{
	StringInfoData title;
	bool for_pgbench = false;

	initStringInfo(&title);
	appendStringInfo(&title, "%s:", section_subject(section));
	if (*workload_phrase(section) != '\0')
		appendStringInfo(&title, " %s", workload_phrase(section));
	for (const Json *word = json_first(json_get(result, "command")); word; word = word->next)
	{
		if (word->text != NULL &&
			(for_pgbench || strstr(word->text, "--loops-per-us=") == word->text))
			appendStringInfo(&title, " %s", word->text);
		for_pgbench |= word->text != NULL && strcmp(word->text, "--") == 0;
	}
	return title.data;
}

static const char *
cell_text(const Json *result, const Json *section, const Json *row, Json *notes)
{
	const char *marks = note_marks(notes, result, row);

	if (*marks != '\0')
		marks = psprintf(" (%s)", marks);
	if (section_has_verdicts(section))
		return psprintf("%s %s%s", as_change(json_number(row, "change_pct")),
						json_text(row, "verdict"), marks);
	return psprintf("%s/s%s", as_count(json_number(row, "ops_per_sec")), marks);
}

static Json *
member(Json *object, const char *key)
{
	Json *found = json_get(object, key);

	return found ? found : json_add(object, key, json_new(JSON_OBJECT, NULL));
}

/* Files each row under tables[title][line][result's name], in two lines. */
static void
file_rows(Json *tables, const char *name, const Json *result, Json *notes)
{
	for (const Json *section = first_section(result); section; section = section->next)
	{
		Json *lines = first_row(section) ? member(tables, table_title(result, section)) : NULL;

		for (const Json *row = first_row(section); row; row = row->next)
		{
			bool judged = section_has_verdicts(section);
			const char *key =
				psprintf("%s %.9g", judged ? count_heading(section) : json_text(row, "lock_kind"),
						 json_number(row, "workers"));
			Json *cell;

			/* A count that was measured twice gets a second line. */
			while (json_get(json_get(lines, key), name) != NULL)
				key = psprintf("%s'", key);
			cell = member(member(lines, key), name);
			json_add_string(cell, "figure", cell_text(result, section, row, notes));
			if (judged)
				json_add_string(cell, "interval", change_interval(row));
			else if (json_get(row, "low") != NULL)
				json_add_string(cell, "interval",
								psprintf("%s..%s", as_count(json_number(row, "low")),
										 as_count(json_number(row, "high"))));
		}
	}
}

static void
put_one_table(StringInfo out, const Json *lines, const Json *names)
{
	Table table = new_table(1);

	add_cell(&table, "");
	for (const Json *name = json_first(names); name; name = name->next)
		add_cell(&table, name->text);
	for (const Json *line = json_first(lines); line; line = line->next)
	{
		new_table_row(&table);
		add_cell(&table, line->key);
		for (const Json *name = json_first(names); name; name = name->next)
			add_cell(&table,
					 json_get(line, name->text) ? json_text(json_get(line, name->text), "figure")
												: "-");
		if (json_get(json_first(line), "interval") == NULL)
			continue;
		new_table_row(&table);
		add_cell(&table, "");
		for (const Json *name = json_first(names); name; name = name->next)
			add_cell(&table, json_text(json_get(line, name->text), "interval"));
	}
	appendStringInfoChar(out, '\n');
	put_wrapped(out, "", lines->key);
	put_table(out, &table);
}

void
write_side_by_side(StringInfo out, const Json *results)
{
	Json *names = json_new(JSON_ARRAY, NULL);
	Json *environments = json_new(JSON_OBJECT, NULL);
	Json *tables = json_new(JSON_OBJECT, NULL);
	Json *notes = json_new(JSON_OBJECT, NULL);

	appendStringInfoString(out, "spinbench results side by side\n");
	for (const Json *result = json_first(results); result; result = result->next)
	{
		const char *name = result_name(results, result);

		put_wrapped(out, psprintf("  %s: ", name),
					psprintf("%s, %s%s",
							 *json_text(result, "label") ? json_text(result, "label") : "no label",
							 json_text(result, "started"),
							 is_complete(result) ? "" : ", INCOMPLETE"));
		put_command(out, json_get(result, "command"));
		json_add_string(names, NULL, name);
		add_environment(environments, name, json_get(result, "environment"));
		add_environment(environments, psprintf("%s's candidate", name),
						json_get(result, "candidate_environment"));
		file_rows(tables, name, result, notes);
	}
	put_environments(out, environments);
	for (const Json *lines = json_first(tables); lines; lines = lines->next)
		put_one_table(out, lines, names);
	appendStringInfoChar(out, '\n');
	put_wrapped(
		out, "",
		"The columns were measured apart and are not paired: a verdict holds within its column, by the margin and confidence of its command, and a difference between columns has no interval.");
	put_notes(out, notes);
}
