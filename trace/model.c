/*
 * model.c
 *	  model LINE_SIZE < STREAM: says what one operation of each traced side does.
 *
 * It prints lines with tabs between their fields, and every amount is for one operation.
 * tools/spintools/analyse/traces.py reads them, and turns places of code into names.
 *
 *	work	NAME...						what each WORK below consists of
 *	file	PLACE PATH
 *	side	NUMBER						begins the lines about a side
 *	steps	NUMBER						that were counted
 *	count	NAME MEAN SPREAD			the spread is between the two halves of the laps
 *	block	PLACE SIZE WORK...
 *	move	REGION OFFSET LWLOCK SITE OTHER_SITE MOVES FALSE_MOVES LINE,... BYTES
 *	visit	REGION OFFSET LWLOCK SITE VISITS		to the busiest line
 *	hold	REGION OFFSET LOCK SITE TIMES INSTRUCTIONS LWLOCKS_TAKEN
 *	page	OFFSET LENGTH RELATION BLOCK		in the buffers, on any side
 *
 * The simulator's findings need no model, and are only given their names:
 *
 *	run		MACHINE NANOSECONDS OPERATIONS EVENT=AMOUNT...
 *	delay	REGION OFFSET LWLOCK SITE PERCENT PERCENT_ASLEEP
 *	hang	REGION OFFSET LWLOCK SITE 1
 *
 * Moves are added up by the accesses that cause them, as a thousand buffer descriptors
 * are one finding.  OFFSET and BYTES are then those of the line that moved first.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "caches.h"
#include "holds.h"
#include "index.h"
#include "names.h"

/* An access so near an LWLock's state is to that lock. */
#define LWLOCK_REACH 12

typedef struct Half
{
	uint64_t steps;
	Work work;
	uint64_t lines_moved;
	uint64_t lines_false;
} Half;

typedef struct Move
{
	const Mark *region;
	const char *lwlock;
	const Site *site;
	const Site *other_site;
	uint64_t place;
	uint64_t times;
	uint64_t false_times;
	struct MovedLine *lines;
} Move;

typedef struct MovedLine
{
	const Line *line;
	const Move *move;
	struct MovedLine *next;
} MovedLine;

/* Visits count only in steps that moved the line, as others cost nothing. */
typedef struct Demand
{
	const Line *line;
	const Site *site; /* NULL in the entry for the whole line */
	uint64_t place;
	uint64_t visits[2]; /* by half */
} Demand;

typedef struct BlockSum
{
	uint64_t place;
	uint64_t size;
	Work work;
} BlockSum;

static Index files = {sizeof(uint64_t), 2 * sizeof(uint64_t)};
static Index moves = INDEX_OF(Move, place);
static Index moved_lines = INDEX_OF(MovedLine, next);
static Index demands = INDEX_OF(Demand, place);
static Index blocks = INDEX_OF(BlockSum, work);

static Index clients = {sizeof(uint64_t), 2 * sizeof(uint64_t)};

static bool draws_lots;
static Work parts; /* of a client's step so far */
static Half halves[2];
static Half *half; /* of the step under way; NULL if it is not counted */

static const char *
lwlock_at(const Line *line, uint64_t place)
{
	bool is_near = place + LWLOCK_REACH >= line->lwlock && place <= line->lwlock + LWLOCK_REACH;

	return is_near ? tranche_name(line->tranche) : NULL;
}

static void
count_line(const Line *line)
{
	Move *move;
	MovedLine *moved;
	size_t pairs_before = moved_lines.count;

	if (half == NULL || line->moved_by == NULL)
		return;
	move = index_entry(&moves,
					   &(Move){region_at(line->moved_at), lwlock_at(line, line->moved_at),
							   line->moved_by, line->moved_from});
	if (move->times++ == 0)
		move->place = line->moved_at;
	move->false_times += !line->is_truly_shared;
	moved = index_entry(&moved_lines, &(MovedLine){line, move});
	if (moved_lines.count > pairs_before)
	{
		moved->next = move->lines;
		move->lines = moved;
	}
	half->lines_moved++;
	half->lines_false += !line->is_truly_shared;

	for (const Visit *visit = line->visits; visit != NULL; visit = visit->next)
	{
		Demand *by_site = index_entry(&demands, &(Demand){line, visit->site});

		by_site->place = visit->place;
		by_site->visits[half - halves]++;
		((Demand *) index_entry(&demands, &(Demand){line}))->visits[half - halves]++;
	}
}

static void
print_work(const Work *work, double steps)
{
#define PRINT_FIELD(name) printf("\t%.9g", (double) work->name / steps);
	FOR_EACH_WORK(PRINT_FIELD)
#undef PRINT_FIELD
	putchar('\n');
}

static void
print_count(const char *name, uint64_t first, uint64_t second)
{
	printf("count\t%s\t%.9g\t%.9g\n", name,
		   (double) (first + second) / (double) (halves[0].steps + halves[1].steps),
		   fabs((double) first / (double) halves[0].steps -
				(double) second / (double) halves[1].steps));
}

/* "." is unused, "r" only read, and "s" written and shared.  Bytes that one worker has to itself are "a" or "b" in turn. */
static void
print_bytes(const Line *line)
{
	uint16_t owner = NOBODY;
	bool is_other = true;

	putchar('\t');
	for (int byte = 0; byte < line_size; byte++)
	{
		uint16_t user = line->users[byte];

		if (user == NOBODY || user == SEVERAL)
			putchar(user == NOBODY ? '.' : line->writers[byte] == NOBODY ? 'r' : 's');
		else
		{
			is_other ^= user != owner;
			owner = user;
			putchar(is_other ? 'b' : 'a');
		}
	}
}

static void
print_moves(double steps)
{
	for (size_t i = 0; i < moves.count; i++)
	{
		const Move *move = moves.entries[i];

		print_spot("move", move->place, move->lwlock, move->site);
		print_site(move->other_site);
		printf("\t%.9g\t%.9g", (double) move->times / steps, (double) move->false_times / steps);
		for (const MovedLine *each = move->lines; each != NULL; each = each->next)
			printf("%c%" PRIx64, each == move->lines ? '\t' : ',', each->line->place);
		print_bytes(line_at(move->place));
		putchar('\n');
	}
}

static void
print_busiest_line(double steps)
{
	const Demand *busiest = &(Demand){0};

	for (size_t i = 0; i < demands.count; i++)
	{
		const Demand *each = demands.entries[i];

		if (each->site == NULL &&
			each->visits[0] + each->visits[1] > busiest->visits[0] + busiest->visits[1])
			busiest = each;
	}
	print_count("busiest_line_visits", busiest->visits[0], busiest->visits[1]);
	for (size_t i = demands.count; i-- > 0;)
	{
		const Demand *each = demands.entries[i];

		if (each->line != busiest->line || each->site == NULL)
			continue;
		print_spot("visit", each->place, lwlock_at(each->line, each->place), each->site);
		printf("\t%.9g\n", (double) (each->visits[0] + each->visits[1]) / steps);
	}
}

static void
finish_side(void)
{
	double steps = (double) (halves[0].steps + halves[1].steps);

	if (halves[1].steps > 0)
	{
#define PRINT_COUNT(name) print_count(#name, halves[0].work.name, halves[1].work.name);
		FOR_EACH_WORK(PRINT_COUNT)
#undef PRINT_COUNT
		printf("steps\t%.0f\n", steps);
		print_count("lines_moved", halves[0].lines_moved, halves[1].lines_moved);
		print_count("lines_false", halves[0].lines_false, halves[1].lines_false);
		print_busiest_line(steps);
		print_moves(steps);
		print_holds(steps);
		printf("count\tdraws_lots\t%d\t0\n", draws_lots);
	}
	for (size_t i = 0; i < blocks.count; i++)
	{
		const BlockSum *block = blocks.entries[i];

		printf("block\t%" PRIx64 "\t%" PRIu64, block->place, block->size);
		print_work(&block->work, fmax(steps, 1));
	}
	index_clear(&moves);
	index_clear(&moved_lines);
	index_clear(&demands);
	index_clear(&blocks);
	index_clear(&clients);
	half = NULL;
	draws_lots = false;
	empty_caches();
	halves[0] = halves[1] = (Half){0};
}

static void
end_step(const Work *work)
{
	finish_step(count_line);
	drop_open_holds();
	if (half != NULL)
	{
		half->steps++;
		add_work(&half->work, work, 1);
	}
}

static void
take_mark(const Mark *mark)
{
	note_name(mark);
	note_lock_bit(mark);
	if (mark->kind == MARK_SIDE)
	{
		finish_side();
		printf("side\t%" PRIu64 "\n", mark->number);
	}
	if (mark->kind == MARK_PAGE)
		printf("page\t%" PRIu64 "\t%" PRIu64 "\t%s\t%" PRIu64 "\n", mark->stride, mark->length,
			   mark->name, mark->number);
	draws_lots |= mark->kind == MARK_SIDE_END && mark->number != 0;
	if (mark->kind == MARK_TURN)
		end_step(&parts);
	parts = (Work){0};
	if (mark->kind == MARK_STEP || mark->kind == MARK_TURN)
		half = mark->purpose == STEP_WARM_UP ? NULL : &halves[mark->purpose == STEP_SECOND_HALF];
}

/* A client gives its place in the process array. */
static uint16_t
worker_for_client(uint64_t place)
{
	uint64_t *client = index_entry(&clients, &place);

	if (client[1] == 0)
		client[1] = clients.count;
	return (client[1] - 1) % MOST_TRACED_WORKERS;
}

static void
take_work(Record *record)
{
	bool is_clients = record->flags & FROM_A_CLIENT;

	if (record->kind == RECORD_STEP_END)
		end_step(&record->work);
	else if (record->kind == RECORD_PART)
		add_work(&parts, &record->work, 1);
	else if (record->kind == RECORD_BLOCK && (half != NULL || !is_clients))
		add_work(
			&((BlockSum *) index_entry(&blocks, &(BlockSum){record->place, record->size}))->work,
			&record->work, 1);
	else if (record->kind == RECORD_ACCESS)
	{
		record->worker = is_clients ? worker_for_client(record->worker) : record->worker;
		note_access(record);
		if (half != NULL)
			follow_holds(record);
	}
}

static void
read_more(void *more, size_t size)
{
	if (fread(more, size, 1, stdin) == 1)
		return;
	fprintf(stderr, "the trace is cut off\n");
	exit(1);
}

static void
take_file(const Record *record)
{
	uint64_t file = file_of(record->place);
	size_t files_before = files.count;
	char path[UINT16_MAX + 1];

	read_more(path, record->size);
	(void) index_entry(&files, &file);
	if (files.count > files_before)
		printf("file\t%" PRIx64 "\t%.*s\n", file << OFFSET_BITS, record->size, path);
}

static void
take_simulated(const Record *record)
{
	const char *lwlock = record->flags & ACCESS_TAKES_LWLOCK ? tranche_name(record->tranche) : NULL;
	Run run;

	if (record->kind == RECORD_RUN)
	{
		read_more(&run, sizeof(run));
		printf("run\t%s\t%.9g\t%" PRIu64, run.machine, run.nanoseconds, run.operations);
#define PRINT_EVENT(name) printf("\t" #name "=%" PRIu64, run.name);
		FOR_EACH_EVENT(PRINT_EVENT)
#undef PRINT_EVENT
		putchar('\n');
	}
	else if (record->kind == RECORD_DELAY)
	{
		print_spot("delay", record->place, lwlock, &record->site);
		printf("\t%.9g\t%.9g\n", (double) record->value / 1e4, (double) record->time / 1e4);
	}
	else
	{
		print_spot("hang", record->place, lwlock, &record->site);
		puts("\t1");
	}
}

int
main(int argc, char **argv)
{
	Record record;
	Mark mark;

	line_size = argc == 2 ? (int) strtol(argv[1], NULL, 10) : 0;
	if (line_size < 1 || line_size > LONGEST_CACHE_LINE)
	{
		fprintf(stderr, "usage: model LINE_SIZE < STREAM\n");
		return 1;
	}
#define AS_FIELD(name) "\t" #name
	puts("work" FOR_EACH_WORK(AS_FIELD));
#undef AS_FIELD
	while (fread(&record, sizeof(record), 1, stdin) == 1)
	{
		if (record.kind == RECORD_MARK)
		{
			read_more(&mark, sizeof(mark));
			take_mark(&mark);
		}
		else if (record.kind == RECORD_FILE)
			take_file(&record);
		else if (record.kind >= RECORD_RUN)
			take_simulated(&record);
		else
			take_work(&record);
	}
	finish_side();
	return fflush(stdout) != 0;
}
