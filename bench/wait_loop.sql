-- A wait loop against s_lock's, with :time of measuring and then 4 minutes of
-- unbroken runs on 2 CPUs:
--   tools/sandbox psql -X -q -v lock=brief -v time=30min -f bench/wait_loop.sql
-- The first five workloads are those of tools/patch.  Tune on those alone.
SET client_min_messages = warning;
SELECT value AS cpus FROM spinlock_environment() WHERE name = 'usable_cpus' \gset

CREATE TABLE workloads AS SELECT * FROM (VALUES
    (1, 'no work', spinlock_workload(hold_ns => 0, think_ns => 0)),
    (2, 'default', spinlock_workload()),
    (3, 'hold 3000, think 1000', spinlock_workload(hold_ns => 3000, think_ns => 1000)),
    (4, 'sleep stalls', spinlock_workload(stall => 'sleep')),
    (5, 'yield stalls', spinlock_workload(stall => 'yield')),
    (6, 'fault stalls', spinlock_workload(stall => 'fault')),
    (7, 'hold 500, think 2000, jitter', spinlock_workload(hold_ns => 500, think_ns => 2000, think_jitter_pct => 50)),
    (8, '3 locks, 4 lines, unpinned', spinlock_workload(locks => 3, cache_lines => 4, pin => 'none')),
    (9, '1 ms sleep in 5000', spinlock_workload(stall => 'sleep', stall_every => 5000, stall_us => 1000))
    ) w(number, name, workload);

-- The intervals of all 27 rows hold together.
SELECT name, workers, change_pct::numeric(9, 1), low_pct::numeric(9, 1), high_pct::numeric(9, 1), verdict,
       (100 * candidate_cpu_ns_per_op / baseline_cpu_ns_per_op - 100)::numeric(9, 1) AS cpu_per_op_pct, warnings
FROM workloads w,
     spinlock_compare_until('s_lock', :'lock', ARRAY[:cpus, 2 * :cpus, 4 * :cpus], w.workload,
                            time_limit => :'time'::interval / 9, comparisons => 27)
ORDER BY number, workers;

-- The worst wait needs an unbroken run.  Each figure is the median of five.
SELECT name, (s_lock_ns / 1e6)::numeric(9, 1) AS s_lock_worst_ms, (its_ns / 1e6)::numeric(9, 1) AS its_worst_ms,
       (1.0 * s_lock_ns / its_ns)::numeric(9, 1) AS times_shorter
FROM workloads w, jsonb_populate_record(w.workload, '{"sample_waits": true}') sampled,
     LATERAL (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY s.wait_max_ns) AS s_lock_ns,
                     percentile_disc(0.5) WITHIN GROUP (ORDER BY its.wait_max_ns) AS its_ns
              FROM generate_series(1, 5) try, spinlock_run('s_lock', 4 * :cpus + 0 * try, sampled, '2s') s,
                   spinlock_run(:'lock', 4 * :cpus + 0 * try, sampled, '2s') its) worst
ORDER BY number;
