-- "0 * try" makes the planner call the function again for each try.
CREATE TABLE twins AS
SELECT name, c.workers, c.verdict
FROM generate_series(1, 14) try, unnest('{1,2,8}'::int4[]) n,
     (VALUES ('default', spinlock_workload()),
             ('no work', spinlock_workload(hold_ns => 0, think_ns => 0)),
             ('long hold', spinlock_workload(hold_ns => 1000, think_ns => 500, think_jitter_pct => 20)),
             ('4 locks, 2 lines', spinlock_workload(locks => 4, cache_lines => 2))) w(name, workload),
     spinlock_compare('s_lock', 'twin', ARRAY[n + 0 * try], w.workload, duration => '0.8s') c;
