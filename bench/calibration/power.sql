-- A loss of 2% of the rate, with all CPUs contending.  The row has the time and the confidence
-- of one among the eight of a spinlock patch.  A long comparison first sizes the added work.
SELECT value AS cpus FROM spinlock_environment() WHERE name = 'usable_cpus' \gset
SELECT round(200 + 25 * 2 / -change_pct) AS think_ns
FROM spinlock_compare('s_lock', 's_lock', ARRAY[:cpus], candidate_workload => spinlock_workload(think_ns => 225),
                      duration => '10s') \gset

SELECT :think_ns AS think_ns, count(*) AS tries, count(*) FILTER (WHERE verdict = 'slower') AS slower,
       round(avg(change_pct)::numeric, 2) AS mean_pct,
       round(min(change_pct)::numeric, 2) AS least_pct, round(max(change_pct)::numeric, 2) AS most_pct
FROM generate_series(1, 20) try,
     spinlock_compare('s_lock', 's_lock', ARRAY[:cpus + 0 * try], duration => '8s', comparisons => 8,
                      candidate_workload => spinlock_workload(think_ns => :think_ns));
