-- Notices, of progress or of too few worker slots, depend on the machine.
SET client_min_messages = warning;

SELECT spinlock_workload(pin => 'none');
SELECT spinlock_workload(' Ring ', hold_ns => 7, stall => 'YIELD', pin => ' 0, 2-5 ');

-- The function's arguments and the type's fields are one list.
SELECT proargnames = ARRAY(SELECT attname::text FROM pg_attribute
                           WHERE attrelid = 'spinlock_workload'::regclass ORDER BY attnum) AS same_names,
       ARRAY(SELECT unnest(proargtypes)) = ARRAY(SELECT atttypid FROM pg_attribute
                           WHERE attrelid = 'spinlock_workload'::regclass ORDER BY attnum) AS same_types
FROM pg_proc WHERE proname = 'spinlock_workload';

-- Every field arrives where it belongs.
SELECT spinlock_workload('ring', 1, 2, 3, 4, 5, false, 6, 7, 800, 'nine', 1, 'compact', 10, 'sleep', 11, 12, true);

-- A run's columns agree with one another, in every pattern.
\x on
SELECT (workload).pattern, lock_kind, workers,
       acquisitions = (SELECT sum(n) FROM unnest(per_worker) n) AS counts_add_up,
       cardinality(per_worker) AS per_worker,
       elapsed_ms >= 20 AS full_length,
       abs(ops_per_sec * elapsed_ms / 1000 / acquisitions - 1) < 1e-9 AS rate_follows,
       abs(ns_per_op * ops_per_sec / 1e9 - 1) < 1e-9 AS time_follows,
       abs(fairness - acquisitions ^ 2 / (3 * (SELECT sum(n ^ 2) FROM unnest(per_worker) n))) < 1e-9 AS jain,
       cpu_ns_per_op > 0 AS used_cpu,
       num_nulls(wait_p50_ns, wait_p99_ns, wait_p999_ns, wait_max_ns) AS unmeasured,
       (workload).loops_per_us > 0 AS calibrated
FROM unnest('{tight,pipelined,ring}'::text[]) p, spinlock_run('s_lock', 3, spinlock_workload(p), '20ms');
\x off

-- The workload that a run returns repeats it.
SELECT (spinlock_run('tas', 1, first.workload, '1ms')).workload = first.workload AS repeated
FROM spinlock_run('tas', 1, spinlock_workload(cache_lines => 3, locks => 5, colocate => false,
                                              think_jitter_pct => 100, spins_per_delay => 20), '1ms') first;

-- A window lasts until it holds an acquisition, so no rate is ever 0.
SELECT acquisitions > 0 AS has_rate, 'short_run' = ANY (warnings) AS warned
FROM spinlock_run('ticket', 5, spinlock_workload(hold_ns => 5000000, think_ns => 5000000), '1ms');

SELECT contended_pct, sleeps, fairness FROM spinlock_run('s_lock', 1, duration => '5ms');

\pset format unaligned
\pset tuples_only on
SELECT error_of(format('SELECT spinlock_workload(%s)', field)) FROM unnest(ARRAY[
    'NULL', '''loose''', 'hold_ns => -1', 'hold_ns => 9223372036854775807', 'think_ns => 10000001',
    'think_jitter_pct => ''NaN''', 'loops_per_us => 0', 'loops_per_us => ''Infinity''', 'cache_lines => 65',
    'locks => 0', 'shared_pct => 100.5', 'batch => 0', 'pin => ''''', 'pin => ''3-1''', 'pin => ''0,''',
    'pin => ''99999999999999999999''', 'spins_per_delay => 0', 'stall => ''nap''', 'stall_every => 0',
    'stall_us => 10001']) field;

SELECT error_of(format('SELECT spinlock_run(%s)', arguments)) FROM unnest(ARRAY[
    'NULL', 'workers => 0', 'workers => 1025', 'workload => NULL', 'duration => NULL', 'duration => ''0s''',
    'duration => ''-1s''', 'duration => ''25h''', 'duration => ''178000000 years''',
    'workload => json_populate_record(NULL::spinlock_workload, ''{}'')',
    'workload => json_populate_record(spinlock_workload(), ''{"locks": -3}'')',
    'workload => spinlock_workload(hold_ns => 10000000, loops_per_us => 100000)']) arguments;

-- The wording of these depends on the version or the platform.
SELECT error_of('SELECT spinlock_workload(''ring'', batch => 2)') ~ '^(22023|0A000) batch';
SELECT error_of('SELECT spinlock_run(workload => spinlock_workload(pin => ''4095''))') ~ '^(22023|0A000) pin';
