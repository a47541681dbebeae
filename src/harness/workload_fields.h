/*
 * workload_fields.h
 *	  The fields of spinlock_workload, in the order of the SQL type.  The
 *	  struct, the checks, and spinbench's options and help are made from this.
 *
 * WORKLOAD_FIELD(name, type, least, most, meaning); text is bounded in bytes.
 */
WORKLOAD_FIELD(pattern, TEXT, 0, 64, "tight, pipelined or ring")
WORKLOAD_FIELD(hold_ns, INT8, 0, 10000000, "CPU work with the lock held")
WORKLOAD_FIELD(think_ns, INT8, 0, 10000000, "CPU work between acquisitions")
WORKLOAD_FIELD(think_jitter_pct, FLOAT8, 0, 100, "random variation of the think time")
WORKLOAD_FIELD(loops_per_us, FLOAT8, 1, 100000, "speed of the work routine")
WORKLOAD_FIELD(cache_lines, INT4, 0, 64, "further cache lines written under the lock")
WORKLOAD_FIELD(colocate, BOOL, 0, 1, "counter in the lock's cache line")
WORKLOAD_FIELD(locks, INT4, 1, 1024, "number of locks, picked at random")
WORKLOAD_FIELD(shared_pct, FLOAT8, 0, 100, "share of acquisitions that only read")
WORKLOAD_FIELD(queue_size, INT8, 0, 1073741824, "bytes in each queue of a ring")
WORKLOAD_FIELD(message, TEXT, 0, 1073741824, "what a ring carries")
WORKLOAD_FIELD(batch, INT4, 1, 65536, "messages per flush")
WORKLOAD_FIELD(pin, TEXT, 0, 32768, "none, spread, compact or a list: 0,2-5")
WORKLOAD_FIELD(spins_per_delay, INT4, 1, 1000000, "spins before a sleep, held fixed")
WORKLOAD_FIELD(stall, TEXT, 0, 64, "holder's stall: none, yield, sleep, fault")
WORKLOAD_FIELD(stall_every, INT4, 1, 1000000000, "acquisitions per stall")
WORKLOAD_FIELD(stall_us, INT4, 1, 10000, "length of a sleep stall")
WORKLOAD_FIELD(sample_waits, BOOL, 0, 1, "time the waits, for percentiles")
