-- Notices, of progress or of too few worker slots, depend on the machine.
SET client_min_messages = warning;

-- The paths that are harmless, as this may be a server in use.  t/018_paths.pl has the others.
LOAD 'test_spinlock_contention';
SET test_spinlock_contention.disposable_cluster = off;
\pset format unaligned
\pset tuples_only on

SELECT string_agg(name, ' ') FILTER (WHERE available), bool_and(available = (harm IS NULL)),
       bool_and(available = (why_unavailable IS NULL)), bool_and(length(stands_for) <= 55 AND stresses <> '' AND proof <> '')
FROM spinlock_paths() WHERE name ~ '^(buffer|wal|lock|snapshot|xact|multixact|invalidation|stat|sql)';
SELECT count(*) FROM spinlock_paths() JOIN spinlock_kinds() ON lock_kind = name;

SELECT count(*), bool_and(r.acquisitions > 0 AND r.lock_kind = name)
FROM (SELECT * FROM spinlock_paths() WHERE available AND name ~ '^(buffer|lock|snapshot|sql)' OFFSET 0) p,
     unnest('{1,3}'::int4[]) n, spinlock_run(name, n, duration => '10ms') r;

SELECT lock_kind, workers, ops_per_sec > 0, latency_p50_ns <= latency_p99_ns, cardinality(wait_events) = cardinality(wait_event_pct)
FROM spinlock_path_sweep('{snapshot," Lock_Queue "}', '{1,2}', duration => '100ms');
SELECT lock_kind, ops_per_sec > 0 FROM spinlock_sweep('{s_lock,buffer_shared}', '{2}', duration => '10ms');
SELECT baseline, candidate, candidate_ops > 0 FROM spinlock_compare('lock_weak', 'sql', '{2}', duration => '20ms');

SELECT error_of(format('SELECT spinlock_run(%L)', name))
FROM unnest(ARRAY['wal_insert', 'buffer_evict', 'invalidation', 'lock_strong', 'snapshot:1', 'sql:SELECT 1']) name;
SELECT error_of(format('SELECT spinlock_run(''snapshot'', 1, spinlock_workload(%s))', field))
FROM unnest(ARRAY['hold_ns => 7', '''ring''', 'shared_pct => 50', 'stall => ''yield''', 'locks => 2']) field;

CALL spinlock_repeat('buffer_resident', 100, 2);
CALL spinlock_repeat('lwlock', 100);
SELECT error_of($$CALL spinlock_repeat('snapshot', 1)$$);
CALL spinlock_repeat('s_lock', 1, workload => spinlock_workload('ring'));
