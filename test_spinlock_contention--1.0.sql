\echo Use "CREATE EXTENSION test_spinlock_contention" to load this file. \quit

-- No function is STRICT: a NULL argument either asks for the default, where
-- the default is shown as NULL, or is an error.

CREATE FUNCTION test_spinlock_contention(
    queue_size int8, message text, repeat_count int4 = 1, num_workers int4 = 1,
    lock_kind text = 's_lock')
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION test_spinlock_contention_pipelined(
    queue_size int8, message text, repeat_count int4 = 1, num_workers int4 = 1,
    verify bool = true, lock_kind text = 's_lock')
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE C;

-- The type and the function follow src/harness/workload_fields.h.
CREATE TYPE spinlock_workload AS (
    pattern text, hold_ns int8, think_ns int8, think_jitter_pct float8,
    loops_per_us float8, cache_lines int4, colocate bool, locks int4,
    shared_pct float8, queue_size int8, message text, batch int4, pin text,
    spins_per_delay int4, stall text, stall_every int4, stall_us int4,
    sample_waits bool);

CREATE FUNCTION spinlock_workload(
    pattern text = 'tight', hold_ns int8 = NULL, think_ns int8 = NULL,
    think_jitter_pct float8 = NULL, loops_per_us float8 = NULL,
    cache_lines int4 = NULL, colocate bool = NULL, locks int4 = NULL,
    shared_pct float8 = NULL, queue_size int8 = NULL, message text = NULL,
    batch int4 = NULL, pin text = NULL, spins_per_delay int4 = NULL,
    stall text = NULL, stall_every int4 = NULL, stall_us int4 = NULL,
    sample_waits bool = NULL)
RETURNS spinlock_workload
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;

CREATE FUNCTION spinlock_run(
    lock_kind text = 's_lock', workers int4 = NULL,
    workload spinlock_workload = spinlock_workload(), duration interval = '1s',
    OUT lock_kind text, OUT workers int4, OUT elapsed_ms float8,
    OUT acquisitions int8, OUT ops_per_sec float8, OUT ns_per_op float8,
    OUT contended_pct float8, OUT sleeps int8, OUT fairness float8,
    OUT cpu_ns_per_op float8, OUT context_switches int8,
    OUT wait_p50_ns int8, OUT wait_p99_ns int8, OUT wait_p999_ns int8,
    OUT wait_max_ns int8, OUT per_worker int8[], OUT warnings text[],
    OUT workload spinlock_workload, OUT page_faults int8, OUT page_size int8)
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION spinlock_sweep(
    lock_kinds text[], workers int4[] = NULL,
    workload spinlock_workload = spinlock_workload(), duration interval = '1s',
    seed int8 = NULL)
RETURNS TABLE (
    lock_kind text, workers int4, ops_per_sec float8, low float8, high float8,
    best float8, stddev float8, contended_pct float8, fairness float8,
    warnings text[], wait_p50_ns int8, wait_p99_ns int8, wait_p999_ns int8,
    wait_max_ns int8, workload spinlock_workload, seed int8, samples float8[],
    page_size int8)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 10;

CREATE FUNCTION spinlock_compare(
    baseline text, candidate text, workers int4[] = NULL,
    workload spinlock_workload = spinlock_workload(),
    candidate_workload spinlock_workload = NULL, duration interval = '3s',
    margin_pct float8 = 1, confidence float8 = 0.95, rounds int4 = NULL,
    seed int8 = NULL, comparisons int4 = NULL)
RETURNS TABLE (
    workers int4, baseline_ops float8, candidate_ops float8, change_pct float8,
    low_pct float8, high_pct float8, verdict text, warnings text[],
    baseline text, candidate text, workload spinlock_workload,
    candidate_workload spinlock_workload, seed int8,
    baseline_samples float8[], candidate_samples float8[],
    margin_pct float8, row_confidence float8, duration_needed interval,
    slice_ms float8, baseline_fairness float8, candidate_fairness float8,
    baseline_wait_p999_ns int8, candidate_wait_p999_ns int8,
    baseline_wait_max_ns int8, candidate_wait_max_ns int8, page_size int8)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 10;

CREATE FUNCTION spinlock_verdict(
    baseline float8[], candidate float8[], margin_pct float8 = 1,
    confidence float8 = 0.95, comparisons int4 = NULL,
    OUT change_pct float8, OUT low_pct float8, OUT high_pct float8,
    OUT verdict text, OUT pairs_needed int8)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;

CREATE FUNCTION spinlock_take(
    lock_kind text = 's_lock', iterations int4 = 1,
    workload spinlock_workload = spinlock_workload())
RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION spinlock_taken(lock_kind text = 's_lock', reset bool = false)
RETURNS int8
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION spinlock_kinds()
RETURNS TABLE (
    lock_kind text, available bool, description text, takes_delay bool,
    shared_mode bool, for_clients bool)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE ROWS 20;

CREATE FUNCTION spinlock_delays()
RETURNS TABLE (delay text, available bool, cost_ns float8)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 10;

CREATE FUNCTION spinlock_warnings()
RETURNS TABLE (warning text, meaning text)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE ROWS 10;

CREATE FUNCTION spinlock_worker_counts(workers int4[] = NULL)
RETURNS TABLE (workers int4, warnings text[])
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 10;

CREATE FUNCTION spinlock_environment()
RETURNS TABLE (name text, value text)
AS 'MODULE_PATHNAME' LANGUAGE C ROWS 30;

-- These burn CPU or describe the host.
REVOKE ALL ON FUNCTION
    test_spinlock_contention, test_spinlock_contention_pipelined, spinlock_run,
    spinlock_sweep, spinlock_compare, spinlock_take, spinlock_taken,
    spinlock_delays, spinlock_worker_counts, spinlock_environment
FROM PUBLIC;
