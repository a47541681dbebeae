/*
 * patch_text.c
 *	  The lines that say what a patch is, and the reports of one that has no rows.
 */
#include "postgres_fe.h"

#include "report/layout.h"
#include "report/reports.h"
#include "report/text_parts.h"

/* Leaves out what an "earlier" result, unless that is NULL, has already said. */
void
put_patch(StringInfo out, const char *indent, const Result *result, const Result *earlier)
{
	Facts facts = in_usual_order(&result->patch);

	for_each(fact, &facts)
		if (earlier == NULL || strncmp(fact->name, "Patch", 5) == 0 ||
			!same_text(fact->value, find_fact(&earlier->patch, fact->name)))
			put_wrapped(out, psprintf("%s%s: ", indent, fact->name), fact->value);
}

static void
put_broken(StringInfo out, const Result *result)
{
	const Facts *broken = &result->broken;

	if (*find_fact(broken, "cpu") != '\0')
	{
		put_wrapped(out, "BROKEN: ",
					psprintf("%s is wrong on %s, so there are no rates.",
							 fact_or_unknown(broken, "side"), find_fact(broken, "cpu")));
		return;
	}
	put_wrapped(
		out, "BROKEN: ",
		psprintf("%s breaks the server, so there are no rates.", fact_or_unknown(broken, "side")));
	put_wrapped(out, "Row: ", fact_or_unknown(broken, "row"));
	put_wrapped(out, "What happened: ", fact_or_unknown(broken, "what"));
}

/* For a patch that gave nothing to measure, or broke the server. */
void
write_report_without_rows(StringInfo out, const Result *result)
{
	if (result->broken.count > 0)
		put_broken(out, result);
	else
		put_wrapped(out, "", psprintf("Nothing was measured. %s", printable(result->not_measured)));
	put_patch(out, "", result, NULL);
	put_cpu_notes(out, result, false);
	if (result->server_log.count > 0)
		appendStringInfoString(out, "\nThe server's log\n");
	for_each(line, &result->server_log)
		put_wrapped(out, "  ", *line);
}
