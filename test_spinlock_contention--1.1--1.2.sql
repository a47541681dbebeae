\echo Use "ALTER EXTENSION test_spinlock_contention UPDATE TO '1.2'" to load this file. \quit

CREATE FUNCTION spinlock_paths()
RETURNS TABLE (
    name text, available bool, why_unavailable text, stresses text, stands_for text,
    harm text, proof text)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE ROWS 25;

-- These two check for themselves that the caller may run spinlock_run().
CREATE FUNCTION spinlock_path_sweep(
    lock_kinds text[], workers int4[] = NULL,
    workload spinlock_workload = spinlock_workload(think_ns => 0), duration interval = '1s',
    seed int8 = NULL)
RETURNS TABLE (
    lock_kind text, workers int4, ops_per_sec float8, low float8, high float8,
    latency_p50_ns int8, latency_p99_ns int8, wait_events text[], wait_event_pct float8[],
    cpu_ns_per_op float8, fairness float8, warnings text[], workload spinlock_workload,
    seed int8, samples float8[])
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 10;

CREATE PROCEDURE spinlock_repeat(
    lock_kind text, operations int4, batches int4 = 1,
    workload spinlock_workload = spinlock_workload())
AS 'MODULE_PATHNAME' LANGUAGE C;

COMMENT ON FUNCTION spinlock_paths IS
    'the server''s paths that can be named in place of a lock, and why any is unavailable';
COMMENT ON FUNCTION spinlock_path_sweep IS
    'rate, latency and wait events of each path at each number of workers';
COMMENT ON PROCEDURE spinlock_repeat IS
    'repeats a lock or a path in this backend alone, for counting its instructions';
