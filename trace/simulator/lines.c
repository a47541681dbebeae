/*
 * lines.c
 *	  Cache lines: who has each, the queue for it, and the time that it costs.
 *
 * A line that was written has one owner, until others read it and so become its sharers.  A CPU
 * that lacks a line waits until the line is free, and then for its transfer.  A plain store waits
 * in the CPU's store buffer instead, until the next atomic instruction or fence.  Caches have no
 * limit, so a line that nobody writes costs nothing.
 */
#include <string.h>

#include "simulator.h"

#define MOST_LINES (1 << 19)
#define SLOTS (2 * MOST_LINES)

/* Copies of a line that nobody owns are handed out this much faster than it moves. */
#define READS_PER_TRANSFER 4

#define TRANSFER_JITTER 0.1

/* A line that several CPUs use is contended for this long after a write. */
#define CONTENDED_NS 50000.0

/* An access so near an LWLock's state is to that lock. */
#define LWLOCK_REACH 12

/* Lines that cost less, in millionths of all time, are not reported. */
#define LEAST_REPORTED 10

#define MOST_INNOCENT_RETURNS 8
#define NO_OWNER (-1)

typedef struct Line
{
	uint64_t number; /* its place, divided by the size of a line */
	int owner;
	bool is_used_by_several;
	uint64_t sharers[MOST_TRACED_WORKERS / 64];
	double free_at;
	double written_at;
	uint8_t bytes[LONGEST_CACHE_LINE]; /* after the last write */
	uint64_t lwlock; /* the place of the state of the LWLock that was last taken in it, or 0 */
	uint16_t tranche;

	double cost_ns;
	double sleep_ns; /* a part of that */
	Wait costliest; /* the access with more than half of the cost, if there is one */
	double its_lead_ns;
} Line;

typedef struct Lines
{
	uint32_t count;
	uint32_t slots[SLOTS]; /* a hash table of their indexes, from 1 */
	Line all[MOST_LINES];
} Lines;

/* A CPU's latest accesses, for as long as they are all to one place. */
typedef struct Streak
{
	uint64_t place;
	const Instruction *by[2];
	int returns;
	bool has_paused;
	double ended_at;
} Streak;

double tenure_ends_at;
double may_spin_until;

static Lines *lines;

/* About this CPU. */
static const Line *kept_line;
static double stores_done_at;
static Wait last_store;
static bool is_attempting;
static Wait waits[2]; /* at its last two lines with an atomic or a spin, the latest first */
static Streak streak;

void
prepare_lines(void)
{
	lines = shared_by_all(sizeof(Lines));
}

/* Returns NULL for a line that has never been written, or for which there is no room. */
static Line *
find_line(uint64_t place, bool is_written)
{
	uint64_t number = place / target->line_size;
	uint32_t slot = (uint32_t) (number * UINT64_C(0x9E3779B97F4A7C15) >> 40) % SLOTS;

	for (; lines->slots[slot] != 0; slot = (slot + 1) % SLOTS)
		if (lines->all[lines->slots[slot] - 1].number == number)
			return &lines->all[lines->slots[slot] - 1];
	if (!is_written || lines->count == MOST_LINES)
		return NULL;
	lines->all[lines->count] = (Line){number, me};
	lines->slots[slot] = ++lines->count;
	return &lines->all[lines->count - 1];
}

/* Boyer and Moore's vote finds the costliest access with no table. */
static void
charge(Line *line, Wait wait, double nanoseconds)
{
	line->cost_ns += nanoseconds;
	if (memcmp(&wait.site, &line->costliest.site, sizeof(Site)) == 0)
		line->its_lead_ns += nanoseconds;
	else if ((line->its_lead_ns -= nanoseconds) < 0)
	{
		line->costliest = wait;
		line->its_lead_ns *= -1;
	}
}

static bool
has_copy(const Line *line, int cpu)
{
	return line->owner == cpu || (line->sharers[cpu / 64] >> cpu % 64 & 1);
}

static int
socket_of(int cpu)
{
	return cpu * simulation->machine->sockets / simulation->cpus;
}

/* A read takes the nearest copy, and a write must reach the farthest. */
static double
transfer_time(const Line *line, bool writes)
{
	const Machine *machine = simulation->machine;
	bool is_near = false;
	bool is_far = false;

	for (int cpu = 0; cpu < simulation->cpus && machine->sockets > 1; cpu++)
		if (has_copy(line, cpu))
			*(socket_of(cpu) == socket_of(me) ? &is_near : &is_far) = true;
	return (is_far && (writes || !is_near) ? machine->remote_transfer_ns : machine->transfer_ns) *
		random_factor(TRANSFER_JITTER);
}

/* Returns when the line arrives. */
static double
fetch(Line *line, bool writes)
{
	double begins_at = fmax(now, line->free_at);
	double duration = transfer_time(line, writes);

	line->free_at =
		begins_at + (writes || line->owner != NO_OWNER ? duration : duration / READS_PER_TRANSFER);
	line->is_used_by_several = true;
	if (writes)
		memset(line->sharers, 0, sizeof(line->sharers));
	else
	{
		if (line->owner != NO_OWNER)
			line->sharers[line->owner / 64] |= UINT64_C(1) << line->owner % 64;
		line->sharers[me / 64] |= UINT64_C(1) << me % 64;
	}
	line->owner = writes ? me : NO_OWNER;
	return begins_at + duration;
}

void
await_own_stores(void)
{
	if (stores_done_at <= now)
		return;
	charge(find_line(last_store.place, false), last_store, stores_done_at - now);
	now = stores_done_at;
}

static void
remember_wait(Wait wait)
{
	if (wait.place / target->line_size != waits[0].place / target->line_size)
		waits[1] = waits[0];
	simulation->cpu[me].last_wait = waits[0] = wait;
}

/*
 * A CPU spins if an instruction comes back to a word with no other shared word in between.  Other
 * code does so too now and then, so there must be a pause, or on POWER several returns.
 */
static bool
is_a_spin(const Instruction *instruction, uint64_t place)
{
	if (streak.place != place)
		streak = (Streak){place};
	if (streak.by[0] == instruction || streak.by[1] == instruction)
		return ++streak.returns > MOST_INNOCENT_RETURNS || streak.has_paused;
	streak.by[1] = streak.by[0];
	streak.by[0] = instruction;
	return false;
}

void
pause_cpu(void)
{
	now += PAUSE_NS;
	streak.has_paused = true;
}

void
forget_last_access(void)
{
	streak.place = 0;
	tenure_ends_at = may_spin_until = 0;
}

/* It counts as failed until it is seen to change something. */
void
begin_attempt(void)
{
	simulation->counts.failed_swaps++;
	is_attempting = true;
}

static void
note_write(Line *line, const Instruction *instruction, uint64_t address, uint64_t place)
{
	const void *bytes = guest_memory(address - address % target->line_size);

	if (instruction->traits & IS_ATOMIC)
	{
		if (is_attempting && simulation->counts.failed_swaps > 0)
			simulation->counts.failed_swaps -= memcmp(line->bytes, bytes, target->line_size) != 0;
		is_attempting = false;
		if (find_lwlock_tranche(address, &line->tranche))
			line->lwlock = place;
	}
	memcpy(line->bytes, bytes, target->line_size);
	line->written_at = now;
}

static void
await_line(Line *line, Wait wait, bool writes, bool is_atomic)
{
	double arrives_at;

	/* The access came without warning.  It has happened, but at least it queues in its turn. */
	let_earlier_cpus_run();
	if (!is_simulated)
		return;
	arrives_at = fetch(line, writes);
	if (writes && !is_atomic)
	{
		last_store = arrives_at > stores_done_at ? wait : last_store;
		stores_done_at = fmax(stores_done_at, arrives_at);
		return;
	}
	charge(line, wait, arrives_at - now);
	now = arrives_at;
	kept_line = line;
	tenure_ends_at = is_atomic ? now + ATOMIC_NS + simulation->machine->tenure_ns : 0;
}

/* Returns true if the line is contended, so that the moment of the access matters. */
bool
access_line(const Instruction *instruction, uint64_t address, uint64_t place, bool writes)
{
	Line *line = find_line(place, writes);
	bool is_atomic = instruction->traits & IS_ATOMIC;
	bool misses;
	bool spins;

	if (line == NULL)
		return false;
	misses = writes ? line->owner != me : !has_copy(line, me);
	spins = is_a_spin(instruction, place) && line->is_used_by_several;
	if (writes)
		note_write(line, instruction, address, place);
	if (misses || spins || is_atomic)
	{
		Wait wait = {place, site_of(instruction, 0)};

		if (spins || is_atomic)
			remember_wait(wait);
		if (spins)
			charge(line, wait, now - streak.ended_at);
		simulation->counts.spins += spins && !(instruction->traits & IS_ATTEMPT);
		if (misses)
			await_line(line, wait, writes, is_atomic);
	}
	now += is_atomic ? ATOMIC_NS : 0;
	if (line == kept_line && now < tenure_ends_at)
		line->free_at = fmax(line->free_at, now);
	streak.ended_at = now;

	/* No write can take this CPU's copy away before the line has served all who are queued. */
	may_spin_until = spins && !misses && !writes
		? fmax(line->free_at, others_clock) + simulation->machine->transfer_ns
		: 0;
	return misses || (line->is_used_by_several && now - line->written_at < CONTENDED_NS);
}

/* A sleep is laid to the lock that was tried last.  That is not the semaphore on which the CPU sleeps. */
Wait
wait_before_sleep(uint64_t futex)
{
	bool is_semaphore = waits[0].place / target->line_size == futex / target->line_size;

	forget_last_access();
	return waits[is_semaphore && waits[1].site.code[0] != 0 &&
				 is_in_c_library(waits[0].site.code[0])];
}

void
charge_sleep(Wait wait, double nanoseconds)
{
	Line *line = find_line(wait.place, false);

	if (line == NULL)
		return;
	charge(line, wait, nanoseconds);
	line->sleep_ns += nanoseconds;
}

static Record
record_of(RecordKind kind, Wait wait)
{
	const Line *line = find_line(wait.place, false);
	Record record = {kind, .place = wait.place, .site = wait.site};

	if (line != NULL && wait.place + LWLOCK_REACH >= line->lwlock &&
		wait.place <= line->lwlock + LWLOCK_REACH)
	{
		record.flags = ACCESS_TAKES_LWLOCK;
		record.tranche = line->tranche;
	}
	return record;
}

void
put_hang(Wait wait)
{
	Record record = record_of(RECORD_HANG, wait);

	put_record(&record, NULL, 0);
}

void
put_delays(double all_cpus_ns)
{
	for (const Line *line = lines->all; line < lines->all + lines->count; line++)
	{
		Record record = record_of(RECORD_DELAY, line->costliest);

		record.value = (uint64_t) (1e6 * line->cost_ns / all_cpus_ns);
		record.time = (uint64_t) (1e6 * line->sleep_ns / all_cpus_ns);
		if (record.value >= LEAST_REPORTED)
			put_record(&record, NULL, 0);
	}
}
