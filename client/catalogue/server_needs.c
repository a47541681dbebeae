/*
 * server_needs.c
 *	  What the rows need of the clusters that a tool starts for them.
 */
#include "postgres_fe.h"

#include "catalogue/choice.h"
#include "catalogue/server_needs.h"
#include "support/text_file.h"

/* It counts only in the sessions that ask it to. */
#define STATISTICS "shared_preload_libraries=pg_stat_statements,pg_stat_statements.track=none"

/*
 * WAL stays small on disk, and goes into fresh sparse files: filling a new segment with zeros
 * would stall one slice, and recycled ones are faster than the first.
 */
#define SMALL_WAL "wal_init_zero=off,wal_recycle=off,wal_buffers=4MB,max_wal_size=64MB"
#define QUIET_CHECKPOINTS "min_wal_size=32MB,checkpoint_warning=0,log_checkpoints=off"

/* Enough worker slots or connections for the levels given, and for the default ones on this machine. */
static int
room_for(const Options *options, const Levels *levels, int least)
{
	int most = 4 * options->tool.cpus;

	for (int i = 0; i < levels->length; i++)
		most = Max(most, levels->values[i]);
	return Max(most + 16, least);
}

static void
add_settings_from(Words *settings, const char *list)
{
	Words more = split_at_commas(list);

	list_append(settings, &more);
}

static Words
worker_slots(const Options *options)
{
	return split_at_commas(
		psprintf("max_worker_processes=%d", room_for(options, &options->workers, 80)));
}

/* They are few, because every round of buffer_evict writes more than that. */
static const char *
buffers_for_paths(const Options *options)
{
	return psprintf("shared_buffers=%dMB", Min(Max(options->tool.cpus, 32), 512));
}

Words
settings_for_paths(const Options *options)
{
	Words settings = worker_slots(options);

	add_settings_from(&settings, buffers_for_paths(options));
	add_settings_from(&settings, SMALL_WAL "," QUIET_CHECKPOINTS "," STATISTICS);
	return settings;
}

Words
settings_for_one_server(const Options *options)
{
	return options->command & (COMMAND_PATHS | COMMAND_COUNTS | COMMAND_SHARING)
		? settings_for_paths(options)
		: worker_slots(options);
}

/*
 * Counts must not depend on the machine: a strong lock, for one, looks at every process slot.
 * And nothing but the traced workers should run, as others would act at random moments.
 */
Words
settings_for_tracing(void)
{
	return split_at_commas(
		"shared_buffers=32MB,max_connections=100,huge_pages=off,jit=off," SMALL_WAL "," STATISTICS
		",max_wal_size=1GB,checkpoint_timeout=1d,max_logical_replication_workers=0,io_method=sync,"
		"bgwriter_lru_maxpages=0,bgwriter_delay=10s,wal_writer_delay=10s,wal_writer_flush_after=1GB");
}

int
scale_for(const Options *options, const Questions *questions)
{
	return has_type(questions, SECTION_PGBENCH) ? options->scale : 0;
}

static bool
has_path(const Questions *questions)
{
	for_each(question, questions)
		if (question->is_path)
			return true;
	return false;
}

static bool
has_any(const Questions *questions, const char *names)
{
	for_each(question, questions)
		if (question->name != NULL && lists_word(names, question->name))
			return true;
	return false;
}

/* pgbench needs its tables in memory, and must not have a checkpoint every second if it writes. */
Words
settings_for_instances(const Options *options, const Questions *questions)
{
	Words settings = worker_slots(options);
	int scale = scale_for(options, questions);

	add_settings_from(&settings,
					  psprintf("max_connections=%d", room_for(options, &options->clients, 300)));
	add_settings_from(&settings,
					  has_path(questions) && scale == 0
						  ? buffers_for_paths(options)
						  : psprintf("shared_buffers=%dMB", 128 + 16 * scale));
	if (has_path(questions))
		add_settings_from(&settings, QUIET_CHECKPOINTS);
	if (has_path(questions) && !has_any(questions, "tpcb-like pgbench"))
		add_settings_from(&settings, SMALL_WAL);
	if (has_any(questions, "track-planning stat_statements"))
		add_settings_from(&settings, STATISTICS);
	return settings;
}

/* pgbench's tables come with their WAL. */
double
instances_disk_bytes(const Options *options, const Questions *questions)
{
	int scale = scale_for(options, questions);
	double each_mb = 45 + (scale > 0 ? 16.0 * scale + 40 : 0) + (has_path(questions) ? 80 : 0);

	return (1 + Max(options->tool.versions.count, 1)) * (options->instances + 1) * each_mb * 1e6;
}
