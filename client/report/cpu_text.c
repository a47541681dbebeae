/*
 * cpu_text.c
 *	  What the tools have found of the code for each kind of CPU, and of what it orders.
 */
#include "postgres_fe.h"

#include "report/layout.h"
#include "report/reports.h"
#include "report/text_parts.h"

static void
put_code(StringInfo out, const char *code)
{
	for (const char *line = code; *line != '\0'; line += *line == '\n')
	{
		int length = (int) strcspn(line, "\n");

		appendStringInfo(out, "        %s\n", shortened(pnstrdup(line, length), LINE_WIDTH - 8));
		line += length;
	}
}

/* The base's shortcomings are the same in every report, and are left to --full. */
void
put_cpu_notes(StringInfo out, const Result *result, bool full)
{
	const char *cpu = "";

	if (result->cpu_notes.count > 0)
		appendStringInfoString(out, "\nOn each kind of CPU, compiled and emulated\n");
	for_each(note, &result->cpu_notes)
	{
		if (note->cpu == NULL || note->text == NULL || (same_text(note->kind, "short") && !full))
			continue;
		if (*cpu == '\0' || strncmp(note->cpu, cpu, strlen(cpu)) != 0)
			put_wrapped(out, psprintf("  %s: ", elided(cpu = note->cpu, 30)), note->text);
		else
			put_wrapped(out, "    - ",
						psprintf("%s%s",
								 strlen(note->cpu) > strlen(cpu) ? psprintf("%s: ", note->cpu) : "",
								 note->text));
		if (note->code != NULL)
			put_code(out, note->code);
	}
}
