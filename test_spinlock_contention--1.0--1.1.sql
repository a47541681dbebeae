\echo Use "ALTER EXTENSION test_spinlock_contention UPDATE TO '1.1'" to load this file. \quit

-- Users keep the rows of 1.0 in tables, so its type and its functions stay
-- exactly as they are, and none of its names is overloaded.

CREATE FUNCTION spinlock_compare_until(
    baseline text, candidate text, workers int4[] = NULL,
    workload spinlock_workload = spinlock_workload(),
    candidate_workload spinlock_workload = NULL, time_limit interval = '1min',
    margin_pct float8 = 1, confidence float8 = 0.95, precision_pct float8 = NULL,
    seed int8 = NULL, comparisons int4 = NULL, spread interval = NULL)
RETURNS TABLE (
    workers int4, baseline_ops float8, candidate_ops float8, change_pct float8,
    low_pct float8, high_pct float8, verdict text, warnings text[],
    baseline text, candidate text, workload spinlock_workload,
    candidate_workload spinlock_workload, seed int8,
    baseline_samples float8[], candidate_samples float8[],
    margin_pct float8, row_confidence float8, duration_needed interval,
    slice_ms float8, baseline_fairness float8, candidate_fairness float8,
    baseline_wait_p999_ns int8, candidate_wait_p999_ns int8,
    baseline_wait_max_ns int8, candidate_wait_max_ns int8, page_size int8,
    baseline_cpu_ns_per_op float8, candidate_cpu_ns_per_op float8,
    baseline_sleeps_per_sec float8, candidate_sleeps_per_sec float8,
    baseline_lock_node int4, candidate_lock_node int4, period interval)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 10;

REVOKE ALL ON FUNCTION spinlock_compare_until FROM PUBLIC;

-- spinbench calls the rest.  They check for themselves that the caller may run
-- spinlock_run().
CREATE FUNCTION spinlock_topology()
RETURNS TABLE (
    cpu int4, core int4, cache int4, socket int4, node int4, kind text, usable bool)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 100;

CREATE FUNCTION spinlock_line_latency(pairs int4 = 3)
RETURNS TABLE (distance text, first_cpu int4, second_cpu int4, latency_ns float8)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 12;

CREATE FUNCTION spinlock_round(
    lock_kinds text[], workloads spinlock_workload[], workers int4, slices int8[],
    operations_before int8[], seed int8, trial bool, first bool)
RETURNS TABLE (side int4, measurement text)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 2;

CREATE FUNCTION spinlock_clock()
RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON TYPE spinlock_workload IS
    'what workers do round the lock; make one with the function spinlock_workload';
COMMENT ON FUNCTION spinlock_workload IS
    'a workload from fields given by name, with defaults for the rest';
COMMENT ON FUNCTION test_spinlock_contention IS
    'milliseconds for one message to go repeat_count times round a ring of workers that each take the lock';
COMMENT ON FUNCTION test_spinlock_contention_pipelined IS
    'milliseconds for repeat_count messages to pass through a ring of workers that each take the lock';
COMMENT ON FUNCTION spinlock_run IS
    'rate, contention, fairness and waits of one lock in one unbroken run';
COMMENT ON FUNCTION spinlock_sweep IS
    'rate of each lock at each number of workers, with an interval';
COMMENT ON FUNCTION spinlock_compare IS
    'whether the candidate is faster than the baseline, with the same measuring time for each number of workers';
COMMENT ON FUNCTION spinlock_compare_until IS
    'as spinlock_compare, but the rows share a time limit and each stops at the precision asked for';
COMMENT ON FUNCTION spinlock_verdict IS
    'change, interval and verdict from rates that were measured in pairs';
COMMENT ON FUNCTION spinlock_take IS
    'takes a cluster-wide lock from this backend, for pgbench scripts; returns the sleeps';
COMMENT ON FUNCTION spinlock_taken IS
    'the count that a cluster-wide lock of spinlock_take protects';
COMMENT ON FUNCTION spinlock_kinds IS
    'the locks in this build';
COMMENT ON FUNCTION spinlock_delays IS
    'the spin delays that a lock''s name may end in, and what each costs on this CPU';
COMMENT ON FUNCTION spinlock_warnings IS
    'what each code in a warnings column means';
COMMENT ON FUNCTION spinlock_worker_counts IS
    'the default numbers of workers, or a check that there are worker slots for given ones';
COMMENT ON FUNCTION spinlock_environment IS
    'facts about the machine, the server and the build, to store or mail with a result';
COMMENT ON FUNCTION spinlock_topology IS
    'each online CPU with its core, last-level cache, socket, NUMA node and kind of core';
COMMENT ON FUNCTION spinlock_line_latency IS
    'nanoseconds to pass a cache line between two CPUs, for a sample of pairs at each distance';
COMMENT ON FUNCTION spinlock_round IS
    'for spinbench: runs one round that the client has planned';
COMMENT ON FUNCTION spinlock_clock IS
    'for spinbench: the monotonic clock in nanoseconds, by which two servers take turns';
