/*
 * measurement_text.c
 *	  A measurement as words of the form name=number.
 *
 * A name that is missing stands for 0 and one that is unknown is passed over,
 * so a client and a server of different releases understand each other.
 *
 * A bucket of the histogram has its number for a name, after a "~" if the waits
 * are only sampled.  A wait event has its own name, after an "@".
 */
#include "common/base.h"

#include "lib/stringinfo.h"

#include "common/measurement.h"

#define FAIRNESS_SCALE 1e15

typedef struct NamedNumber
{
	const char *name;
	size_t offset;
} NamedNumber;

static const NamedNumber numbers[] = {
#define TALLY_FIELD(name) {#name, offsetof(Measurement, tally.name)},
#include "common/tally_fields.h"
#undef TALLY_FIELD
	{"wanted_slice_ns", offsetof(Measurement, needs.wanted_slice_ns)},
	{"least_slice_ns", offsetof(Measurement, needs.least_slice_ns)},
	{"least_sample_ns", offsetof(Measurement, needs.least_sample_ns)},
	{"cpus", offsetof(Measurement, cpus)},
	{"lock_node_from_1", offsetof(Measurement, lock_node_from_1)},
	{"page_size", offsetof(Measurement, page_size)},
};

static void
put_word(StringInfo text, const char *name, int64 value)
{
	if (value != 0)
		appendStringInfo(text, "%s=" INT64_FORMAT " ", name, value);
}

char *
measurement_to_text(const Measurement *measurement)
{
	const WaitHistogram *waits = measurement->waits;
	const WaitEvents *events = measurement->events;
	const char *mark = measurement->waits_are_sampled ? "~" : "";
	StringInfoData text;

	initStringInfo(&text);
	for (size_t i = 0; i < lengthof(numbers); i++)
		put_word(&text, numbers[i].name,
				 *(const int64 *) ((const char *) measurement + numbers[i].offset));
	put_word(&text, "fairness", (int64) rint(measurement->fairness * FAIRNESS_SCALE));
	put_word(&text, "warnings", measurement->warnings);
	put_word(&text, "counts_waits", measurement->counts_waits);
	put_word(&text, "should_wait", measurement->should_wait);
	put_word(&text, "waits_are_sampled", measurement->waits_are_sampled);
	put_word(&text, "waits_are_latencies", measurement->waits_are_latencies);
	for (int i = 0; events != NULL && i < events->count; i++)
		appendStringInfo(&text, "@%.*s=" INT64_FORMAT " ", (int) strcspn(events->names[i], "="),
						 events->names[i], events->sightings[i]);
	if (waits == NULL)
		return text.data;

	appendStringInfo(&text, "%slongest_wait_ns=" INT64_FORMAT " ", mark, waits->longest_ns);
	appendStringInfo(&text, "%slongest_cut_wait_ns=" INT64_FORMAT " ", mark, waits->longest_cut_ns);
	for (int i = 0; i < WAIT_BUCKETS; i++)
		if (waits->buckets[i] != 0)
			appendStringInfo(&text, "%s%d=" INT64_FORMAT " ", mark, i, waits->buckets[i]);
	return text.data;
}

static WaitHistogram *
waits_of(Measurement *measurement)
{
	if (measurement->waits == NULL)
		measurement->waits = palloc0(sizeof(WaitHistogram));
	return measurement->waits;
}

static void
take_word(Measurement *measurement, const char *name, int64 value)
{
	char *after_bucket;
	long bucket = strtol(name, &after_bucket, 10);

	for (size_t i = 0; i < lengthof(numbers); i++)
		if (strcmp(name, numbers[i].name) == 0)
			*(int64 *) ((char *) measurement + numbers[i].offset) = value;
	if (*name == '@')
		add_wait_event(&measurement->events, name + 1, value);
	else if (strcmp(name, "waits_are_sampled") == 0)
		measurement->waits_are_sampled = true;
	else if (strcmp(name, "waits_are_latencies") == 0)
		measurement->waits_are_latencies = true;
	else if (strcmp(name, "fairness") == 0)
		measurement->fairness = (double) value / FAIRNESS_SCALE;
	else if (strcmp(name, "warnings") == 0)
		measurement->warnings = (Warnings) value & (WARNING_BIT(WARNING_COUNT) - 1);
	else if (strcmp(name, "counts_waits") == 0)
		measurement->counts_waits = true;
	else if (strcmp(name, "should_wait") == 0)
		measurement->should_wait = true;
	else if (strcmp(name, "longest_wait_ns") == 0)
		waits_of(measurement)->longest_ns = value;
	else if (strcmp(name, "longest_cut_wait_ns") == 0)
		waits_of(measurement)->longest_cut_ns = value;
	else if (*after_bucket == '\0' && bucket >= 0 && bucket < WAIT_BUCKETS)
		waits_of(measurement)->buckets[bucket] = value;
}

/* Returns false unless the text is a measurement that has a rate. */
bool
measurement_from_text(const char *text, Measurement *measurement)
{
	*measurement = (Measurement){0};
	while (*text != '\0')
	{
		char name[NAMEDATALEN + 1];
		size_t length = strcspn(text, "=");
		char *end;

		if (length == 0 || length >= sizeof(name) || text[length] != '=')
			return false;
		strlcpy(name, text, length + 1);
		take_word(measurement, name + (*name == '~'), strtoll(text + length + 1, &end, 10));
		if (*end != ' ')
			return false;
		text = end + 1;
	}
	return measurement->tally.operations > 0 && measurement->tally.elapsed_ns > 0;
}
