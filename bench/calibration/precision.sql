-- Half the interval's width, and the time of a whole call, at the defaults.
CREATE FUNCTION timed_compare(candidate text, workers int4, OUT half_pct float8, OUT seconds float8)
LANGUAGE plpgsql AS $$
DECLARE
    began timestamptz = clock_timestamp();
BEGIN
    half_pct = (c.high_pct - c.low_pct) / 2 FROM spinlock_compare('s_lock', candidate, ARRAY[workers]) c;
    seconds = extract(epoch FROM clock_timestamp() - began);
END $$;

SELECT candidate, workers, count(*) AS tries,
       round(percentile_cont(0.5) WITHIN GROUP (ORDER BY half_pct)::numeric, 2) AS median_half_pct,
       round(max(half_pct)::numeric, 2) AS widest_half_pct,
       round(max(seconds)::numeric, 1) AS longest_s
FROM generate_series(1, 7) try, unnest('{twin,tas}'::text[]) candidate, unnest('{1,2}'::int4[]) workers,
     timed_compare(candidate, workers + 0 * try)
GROUP BY 1, 2 ORDER BY 1, 2;
