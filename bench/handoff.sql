-- handoff against s_lock, in about 10 minutes on 2 CPUs:
--   tools/sandbox psql -X -q -f bench/handoff.sql
SET client_min_messages = warning;
SELECT value AS cpus FROM spinlock_environment() WHERE name = 'usable_cpus' \gset

CREATE TABLE workloads AS SELECT * FROM (VALUES
    (1, 'default', spinlock_workload()),
    (2, 'shared_pct 90', spinlock_workload(shared_pct => 90)),
    (3, 'stall yield', spinlock_workload(stall => 'yield')),
    (4, 'stall fault', spinlock_workload(stall => 'fault')),
    (5, 'no work', spinlock_workload(hold_ns => 0, think_ns => 0)),
    (6, 'hold 3000, think 1000, jitter', spinlock_workload(hold_ns => 3000, think_ns => 1000, think_jitter_pct => 50)),
    (7, '3 locks, 4 lines, unpinned', spinlock_workload(locks => 3, cache_lines => 4, pin => 'none')),
    (8, '1 ms sleep in 5000', spinlock_workload(stall => 'sleep', stall_every => 5000, stall_us => 1000))
    ) w(number, name, workload);

SELECT name, workers, round(change_pct::numeric, 1) AS change_pct, round(low_pct::numeric, 1) AS low_pct,
       round(high_pct::numeric, 1) AS high_pct, verdict
FROM workloads w, spinlock_compare('s_lock', 'handoff', ARRAY[1, :cpus, 2 * :cpus, 4 * :cpus], w.workload, duration => '12s')
ORDER BY number, workers;

-- The worst wait needs an unbroken run.
SELECT name, round(s.wait_max_ns / 1e6, 1) AS s_lock_worst_ms, round(h.wait_max_ns / 1e6, 1) AS handoff_worst_ms,
       round(1.0 * s.wait_max_ns / h.wait_max_ns, 1) AS times_shorter
FROM workloads w, jsonb_populate_record(w.workload, '{"sample_waits": true}') sampled,
     spinlock_run('s_lock', 4 * :cpus, sampled, '5s') s, spinlock_run('handoff', 4 * :cpus, sampled, '5s') h
ORDER BY number;
