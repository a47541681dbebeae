/*
 * csv.c
 *	  Rows as RFC 4180 CSV.  Every file has the same columns, so that files of
 *	  different commands can be joined.
 */
#include "postgres_fe.h"

#include "reports.h"
#include "result.h"
#include "workload_options.h"

static const char *const result_keys[] = {"label",		"started",	  "complete",
										  "margin_pct", "confidence", NULL};
static const char *const section_keys[] = {"type", "title", NULL};
static const char *const row_keys[] = {"workers",
									   "lock_kind",
									   "ops_per_sec",
									   "low",
									   "high",
									   "best",
									   "stddev",
									   "contended_pct",
									   "sleeps",
									   "fairness",
									   "cpu_ns_per_op",
									   "context_switches",
									   "page_faults",
									   "wait_p50_ns",
									   "wait_p99_ns",
									   "wait_p999_ns",
									   "wait_max_ns",
									   "baseline",
									   "candidate",
									   "baseline_ops",
									   "candidate_ops",
									   "change_pct",
									   "low_pct",
									   "high_pct",
									   "verdict",
									   "baseline_fairness",
									   "candidate_fairness",
									   "baseline_wait_p999_ns",
									   "candidate_wait_p999_ns",
									   "baseline_wait_max_ns",
									   "candidate_wait_max_ns",
									   "seed",
									   "page_size",
									   "warnings",
									   NULL};
static const char *const fact_keys[] = {"cpu_model",	  "usable_cpus", "kernel",
										"server_version", "server_hash", NULL};

/* Text is quoted, and kept from being taken for a spreadsheet formula. */
static void
put_text(StringInfo out, const char *text)
{
	appendStringInfoString(out, *text != '\0' && strchr("=+-@\t\r", *text) ? "\"'" : "\"");
	for (; *text != '\0'; text++)
	{
		if (*text == '"')
			appendStringInfoChar(out, '"');
		appendStringInfoChar(out, *text);
	}
	appendStringInfoChar(out, '"');
}

static void
put_value(StringInfo out, const Json *value)
{
	if (json_is(value, JSON_ARRAY))
	{
		StringInfoData words;

		initStringInfo(&words);
		for (const Json *item = json_first(value); item; item = item->next)
			appendStringInfo(&words, "%s%s", words.len > 0 ? " " : "",
							 item->text ? item->text : "");
		put_text(out, words.data);
	}
	else if (json_is(value, JSON_STRING))
		put_text(out, value->text);
	else if (json_scalar(value) != NULL)
		appendStringInfoString(out, value->text);
}

static void
put_column(StringInfo out, bool heading, const char *prefix, const Json *object, const char *key)
{
	if (heading)
		appendStringInfo(out, "%s%s", prefix, key);
	else
		put_value(out, json_get(object, key));
	appendStringInfoChar(out, ',');
}

/* With no row, the headings. */
static void
put_line(StringInfo out, const Json *result, const Json *section, const Json *row)
{
	const Json *objects[] = {result, section, row, json_get(result, "environment")};
	const char *const *keys[] = {result_keys, section_keys, row_keys, fact_keys};

	for (size_t i = 0; i < lengthof(objects); i++)
		for (const char *const *key = keys[i]; *key; key++)
			put_column(out, row == NULL, "", objects[i], *key);
	for (const WorkloadField *field = workload_fields; field->name; field++)
	{
		put_column(out, row == NULL, "", json_get(row, "workload"), field->name);
		put_column(out, row == NULL, "candidate_", json_get(row, "candidate_workload"),
				   field->name);
	}
	out->len--;
	appendStringInfoString(out, "\r\n");
}

void
write_csv(StringInfo out, const Json *results)
{
	put_line(out, NULL, NULL, NULL);
	for (const Json *result = json_first(results); result; result = result->next)
		for (const Json *section = first_section(result); section; section = section->next)
			for (const Json *row = first_row(section); row; row = row->next)
				put_line(out, result, section, row);
}
