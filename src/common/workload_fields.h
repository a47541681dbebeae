/*
 * workload_fields.h
 *	  The fields of spinlock_workload, in the order of the SQL type.  The
 *	  struct, its defaults and checks, and spinbench's options, help, files and
 *	  reports are all made from this list.
 *
 * WORKLOAD_FIELD(name, type, least, most, default for tight, default for a
 * ring, FieldUse, FieldShowing, meaning).  Text is bounded in bytes.  A field
 * whose default is NULL may be left open, and is then 0 in the struct.
 *
 * The SQL type can gain no attribute, or dumps of stored rows would not restore.
 */
/* clang-format off */
WORKLOAD_FIELD(pattern, PATTERN, 0, 64, "tight", "ring", ALWAYS, NEVER, "tight, pipelined or ring")
WORKLOAD_FIELD(hold_ns, INT8, 0, 10000000, "50", "0", ALWAYS, IF_USED, "CPU work with the lock held")
WORKLOAD_FIELD(think_ns, INT8, 0, 10000000, "200", "0", ALWAYS, IF_USED, "CPU work between acquisitions")
WORKLOAD_FIELD(think_jitter_pct, FLOAT8, 0, 100, "0", "0", WITH_THINKING, IF_CHANGED, "random variation of the think time")
WORKLOAD_FIELD(loops_per_us, FLOAT8, 1, 100000, NULL, NULL, ALWAYS, NEVER, "speed of the work routine")
WORKLOAD_FIELD(cache_lines, INT4, 0, 64, "0", "0", ALWAYS, IF_CHANGED, "further cache lines written under the lock")
WORKLOAD_FIELD(colocate, BOOL, 0, 1, "true", "true", ALWAYS, IF_CHANGED, "counter in the lock's cache line")
WORKLOAD_FIELD(locks, INT4, 1, 1024, "1", "1", ALWAYS, IF_CHANGED, "number of locks, picked at random")
WORKLOAD_FIELD(shared_pct, FLOAT8, 0, 100, "0", "0", ALWAYS, IF_CHANGED, "share of acquisitions that only read")
WORKLOAD_FIELD(queue_size, INT8, 0, 1073741824, "16384", "16384", IN_A_RING, IF_USED, "bytes in each queue of a ring")
WORKLOAD_FIELD(message, TEXT, 0, 1073741824, "xyzzy", "xyzzy", IN_A_RING, IF_USED, "what a ring carries")
WORKLOAD_FIELD(batch, INT4, 1, 65536, "1", "1", ALWAYS, IF_CHANGED, "messages per flush")
WORKLOAD_FIELD(pin, TEXT, 0, 32768, CAN_PIN ? "spread" : "none", "none", ALWAYS, IF_USED, "none, spread, by_socket... or a list: 0,2-5")
WORKLOAD_FIELD(spins_per_delay, INT4, 1, 1000000, NULL, NULL, ALWAYS, IF_CHANGED, "spins before a sleep, held fixed")
WORKLOAD_FIELD(stall, STALL, 0, 64, "none", "none", ALWAYS, IF_CHANGED, "holder's stall: none, yield, sleep, fault")
WORKLOAD_FIELD(stall_every, INT4, 1, 1000000000, "1000", "1000", WITH_A_STALL, IF_USED, "acquisitions per stall")
WORKLOAD_FIELD(stall_us, INT4, 1, 10000, "100", "100", WITH_A_SLEEP, IF_USED, "length of a sleep stall")
WORKLOAD_FIELD(sample_waits, BOOL, 0, 1, "false", "false", ALWAYS, IF_CHANGED, "time the waits, for percentiles")
/* clang-format on */
