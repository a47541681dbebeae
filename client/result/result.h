/*
 * result.h
 *	  A command's results.  Reports are made from this alone, so a saved result
 *	  reads the same as a fresh one.  docs/spinbench.md has the file's format.
 *
 * A number that is missing is NaN, and text that is missing is NULL.
 */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include "lib/stringinfo.h"

#include "common/figures.h"
#include "common/workload.h"
#include "support/list.h"

#define FORMAT_NAME "spinbench"
#define FORMAT_VERSION 1

/* The base, and the versions of a patch. */
#define MAX_SERVER_SIDES 9

typedef struct Fact
{
	const char *name;
	const char *value;
} Fact;

typedef LIST_OF(Fact) Facts;

/* How often something was seen, such as a wait event. */
typedef struct Share
{
	const char *name;
	double amount;
} Share;

typedef LIST_OF(Share) Shares;

typedef struct ResultSide
{
	const char *lock;
	const Workload *workload; /* NULL for pgbench, and for a second side with none of its own */
	Figures figures;
	Numbers samples;
	Numbers runs; /* on two servers: the rate of every round */
	Shares wait_events; /* how often its workers or clients were seen in each */
	Shares symbols; /* percent of a profile's samples */
	Shares lock_callers; /* the same, for who called the lock functions */
} ResultSide;

/* A change in percent, with its interval. */
typedef struct Change
{
	double change_pct;
	double low_pct;
	double high_pct;
} Change;

/* Only a comparison has the second side, and what follows it. */
typedef struct ResultRow
{
	double workers; /* or clients */
	double seed;
	Words warnings;
	Numbers per_worker;
	ResultSide sides[2];

	double change_pct;
	double low_pct;
	double high_pct;
	int verdict; /* a VerdictKind, or -1 */
	Change costs[COST_COUNT];
	Shares symbol_margins; /* half the interval round the difference in each share of a profile */
	Shares lock_caller_margins;
	double margin_pct;
	double row_confidence;
	double slice_ms;
	double pairs_needed;
	double seconds_needed;
	const char *duration_needed; /* the same, as ISO 8601 */

	/* For a simulated machine: the lowest and the highest change of rate in its runs. */
	double simulated_cpus;
	double simulated_low_pct;
	double simulated_high_pct;
} ResultRow;

typedef LIST_OF(ResultRow) ResultRows;

/* Where in shared memory and in the code the tracer has seen something.  Amounts are for one operation. */
typedef struct Spot
{
	double side; /* 0 for the baseline, 1 for the candidate */
	const char *
		kind; /* "move" of a line, "visit" to the busiest, "hold" of an exclusive lock, or "delay" */
	const char *region; /* the allocation */
	double offset;
	const char *name; /* of the field or the page at that offset, if it is known */
	const char *lock;
	const char *function;
	const char *source; /* file and line */
	const char *code; /* that line's text */
	double times;
	double instructions; /* that run during these holds */
	double lwlocks_taken; /* likewise */

	/* For a delay, which is simulated: its share of all CPUs' time. */
	double simulated_cpus;
	double time_pct;
	double asleep_pct;

	/* For a move. */
	double false_times;
	double lines; /* that all these moves are spread over; "offset" and "bytes" are of one */
	const char *bytes; /* who uses each; see trace/model.c */
	const char *other_function; /* the other worker's access */
	const char *other_source;
	const char *other_code;
} Spot;

typedef LIST_OF(Spot) Spots;

/* With its busy locks' costs.  Reports compare each spot with all others. */
#define MAX_SPOTS_PER_SECTION 600

/* One operation at a lock for which others wait.  Only files of release 1.3 have these. */
typedef struct BusyCost
{
	double side;
	const char *stage; /* "wait", "withdrawal" or "release" */
	double waiters;
	double instructions;
	double atomics;
	double fences;
} BusyCost;

typedef LIST_OF(BusyCost) BusyCosts;

/* What was found of the code for one kind of CPU. */
typedef struct CpuNote
{
	const char *cpu;
	const char *kind; /* docs/other-cpus.md lists them */
	const char *text;
	const char *code;
} CpuNote;

typedef LIST_OF(CpuNote) CpuNotes;

typedef enum SectionType
{
	SECTION_INVALID = -1,
	SECTION_RUN,
	SECTION_SWEEP,
	SECTION_COUNTS, /* what the tracer counts, and no timing */
	SECTION_COMPARE,
	SECTION_SERVERS,
	SECTION_PGBENCH,
	SECTION_SIMULATED
} SectionType;

typedef struct Section
{
	SectionType type;
	const char *title;
	bool control; /* both sides run the same code */
	const char *name; /* short, as --rows takes it */
	const char *stands_for; /* in a real server */
	bool stress; /* it stands for nothing that a real server does */
	const char *version; /* the candidate's name, where there are several versions of a patch */
	const char *against; /* the baseline's, where that is another of them */
	const char *cpu; /* that was emulated, if not the machine's own kind */
	Words count_functions; /* whose counts differ */
	Words count_changes; /* the same, each with its differences */
	Spots spots;
	BusyCosts busy;
	Words machines; /* of the simulated runs, whose rates are a row's samples */
	const char *simulated_workload;
	Words pgbench_command;
	const char *pgbench_script;
	ResultRows rows;
} Section;

typedef LIST_OF(Section) SectionList;

typedef struct Result
{
	const char *format;
	double format_version;
	const char *spinbench_version;
	const char *label;
	const char *started;
	double period_seconds; /* that the rounds were spread over */
	Words command;
	bool complete;
	double margin_pct;
	double confidence;
	Facts patch; /* what was compared, if it was a patch */
	const char *patch_name; /* short; NULL if there are several versions */
	const char *not_measured; /* why there are no rows, if the patch gave nothing to measure */
	Words changed_functions;
	CpuNotes cpu_notes;
	Facts broken; /* if the patch broke the server: the "side", the "row" and "what" happened */
	Words server_log; /* in that case */
	double layouts; /* of the lock code in one server, drawn from layout_seed */
	double layout_seed;
	double idle_connections; /* to each server */
	double traced_workers;
	double line_size; /* in the model of caches */
	Facts environment;
	Facts candidate_environment; /* empty on one server */
	Facts line_latency; /* nanoseconds to pass a cache line, by distance */
	Facts warnings; /* the meaning of each code */
	SectionList sections;
} Result;

typedef LIST_OF(Result) Results;

/* What a section's rows have: rates of one side, or else a verdict, which may be on two servers. */
#define has_single_rates(section) \
	((section)->type == SECTION_RUN || (section)->type == SECTION_SWEEP)
#define compares_servers(section) \
	((section)->type == SECTION_SERVERS || (section)->type == SECTION_PGBENCH)
#define is_timed(section) \
	((section)->type != SECTION_COUNTS && (section)->type != SECTION_SIMULATED)
#define has_verdicts(section) ((section)->type == SECTION_COMPARE || compares_servers(section))

/* Whether its rows are verdicts on a candidate, and not on the control or between two versions. */
#define judges_candidate(section) \
	(has_verdicts(section) && !(section)->control && (section)->against == NULL)

/* By SectionType; ends with NULL. */
extern const char *const section_type_names[];

extern Result empty_result(void);
extern ResultRow empty_row(void);
extern bool same_text(const char *one, const char *other);
extern char *valid_utf8(const char *text);
extern double share_of(const Shares *shares, const char *name);
extern const char *find_fact(const Facts *facts, const char *name);
extern void add_share(Shares *shares, const char *name, double amount);
extern bool row_warns(const ResultRow *row, WarningCode code);
extern void add_warnings(ResultRow *row, Warnings warnings);
extern void drop_empty_sections(Result *result);
extern int count_verdicts(const Result *result, VerdictKind verdict);

/* json_write.c */
extern void write_result(StringInfo out, const Result *result);

/* json_read.c.  These return NULL, or what is wrong.  A zero byte must follow the text. */
extern const char *read_result(const char *text, size_t size, Result *result);
extern const char *read_row(const char *text, ResultRow *row);

/* result_file.c */
extern const char *parse_result_file(const char *bytes, size_t size, Result *result);
extern Result load_result(const char *path);

#endif /* RESULT_RESULT_H */
