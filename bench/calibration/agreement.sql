-- Each try is one comparison and one pair of separate 1.5 s runs.  They take
-- turns, because a lock's standing can drift with the machine within a minute.
CREATE FUNCTION both_ways(candidate text, workers int4, try int4, OUT sliced float8, OUT separate float8)
LANGUAGE plpgsql AS $$
DECLARE
    compared record;
    lock text;
BEGIN
    SELECT * INTO compared FROM spinlock_compare('s_lock', candidate, ARRAY[workers]);
    sliced = compared.candidate_ops / compared.baseline_ops;
    separate = 1;
    FOREACH lock IN ARRAY CASE try % 2 WHEN 0 THEN ARRAY['s_lock', candidate] ELSE ARRAY[candidate, 's_lock'] END LOOP
        separate = separate * ops_per_sec ^ CASE lock WHEN candidate THEN 1 ELSE -1 END
            FROM spinlock_run(lock, workers, compared.workload, '1.5s');
    END LOOP;
END $$;

SELECT lock, workers, round(sliced_pct::numeric, 1) AS sliced_pct, round(separate_pct::numeric, 1) AS separate_pct,
       format('%s to %s', round(low_pct::numeric, 1), round(high_pct::numeric, 1)) AS sliced_against_separate_pct,
       0 BETWEEN low_pct AND high_pct AS agree
FROM (SELECT lock, workers, array_agg(sliced) AS sliced, array_agg(separate) AS separate,
             100 * exp(avg(ln(sliced))) - 100 AS sliced_pct, 100 * exp(avg(ln(separate))) - 100 AS separate_pct
      FROM unnest('{ttas,backoff,ticket,lwlock}'::text[]) lock, unnest('{2,8}'::int4[]) workers,
           generate_series(1, 6) try, both_ways(lock, workers, try)
      GROUP BY 1, 2) tries, spinlock_verdict(separate, sliced)
ORDER BY 1, 2;
