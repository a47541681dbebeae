-- 5 ns more on 250 ns of work.  The lock's own time dilutes it, so the change to
-- expect is worked out from the baseline's time per acquisition.
SELECT count(*) AS tries, count(*) FILTER (WHERE verdict = 'slower') AS slower,
       round(avg(100 * (1 / (1 + 5e-9 * baseline_ops) - 1))::numeric, 2) AS expected_pct,
       round(avg(change_pct)::numeric, 2) AS mean_pct,
       round(min(change_pct)::numeric, 2) AS least_pct, round(max(change_pct)::numeric, 2) AS most_pct
FROM generate_series(1, 20) try,
     spinlock_compare('s_lock', 's_lock', ARRAY[1 + 0 * try],
                      candidate_workload => spinlock_workload(think_ns => 205));
