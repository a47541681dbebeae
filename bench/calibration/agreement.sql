-- Separate runs of 1.5 s each, in alternating order, with one calibration.
CREATE FUNCTION separate_runs(candidate text, workers int4, OUT change_pct float8, OUT low_pct float8, OUT high_pct float8)
LANGUAGE plpgsql AS $$
DECLARE
    calibrated spinlock_workload = (spinlock_run('none', 1, duration => '1ms')).workload;
    rates float8[] = array_fill(0, ARRAY[16]);
    side int4;
BEGIN
    FOR run IN 0 .. 15 LOOP
        side = (run + run / 2) % 2;
        rates[1 + 8 * side + run / 2] = r.ops_per_sec
            FROM spinlock_run((ARRAY['s_lock', candidate])[1 + side], workers, calibrated, '1.5s') r;
    END LOOP;
    SELECT v.change_pct, v.low_pct, v.high_pct INTO change_pct, low_pct, high_pct
    FROM spinlock_verdict(rates[1:8], rates[9:16]) v;
END $$;

SELECT lock, n AS workers, round(c.slice_ms) AS slice_ms,
       format('%s [%s, %s]', round(c.change_pct::numeric, 1), round(c.low_pct::numeric, 1), round(c.high_pct::numeric, 1)) AS compared,
       format('%s [%s, %s]', round(s.change_pct::numeric, 1), round(s.low_pct::numeric, 1), round(s.high_pct::numeric, 1)) AS separate,
       c.low_pct <= s.high_pct AND s.low_pct <= c.high_pct AS overlap
FROM unnest('{ttas,backoff,ticket,lwlock}'::text[]) lock, unnest('{2,8}'::int4[]) n,
     spinlock_compare('s_lock', lock, ARRAY[n]) c, separate_runs(lock, n) s
ORDER BY 1, 2;
