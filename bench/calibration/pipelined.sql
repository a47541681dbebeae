CREATE TABLE ring_twins AS
SELECT c.workers, c.verdict, (c.high_pct - c.low_pct) / 2 AS half_pct
FROM generate_series(1, 20) try, unnest('{1,2,8}'::int4[]) n,
     spinlock_compare('s_lock', 'twin', ARRAY[n + 0 * try], spinlock_workload('pipelined')) c;

-- The spread of separate runs of 0.25 s tells how many would be as precise.
CREATE TABLE ring_runs AS
SELECT r.workers, 100 * stddev(ln(r.ops_per_sec)) AS spread_pct
FROM generate_series(1, 30) try, unnest('{1,2,8}'::int4[]) n,
     spinlock_run('s_lock', n + 0 * try, spinlock_workload('pipelined'), '0.25s') r
GROUP BY 1;

SELECT workers, tries, false_verdicts, round(half_pct::numeric, 1) AS median_half_pct,
       round((2 * 0.25 * 2 * (1.96 * spread_pct / half_pct) ^ 2)::numeric) AS separate_runs_need_s
FROM (SELECT workers, count(*) AS tries, count(*) FILTER (WHERE verdict IN ('faster', 'slower')) AS false_verdicts,
             percentile_cont(0.5) WITHIN GROUP (ORDER BY half_pct) AS half_pct
      FROM ring_twins GROUP BY 1) t JOIN ring_runs USING (workers)
ORDER BY 1;
