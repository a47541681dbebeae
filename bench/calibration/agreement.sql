-- Sliced comparisons against long separate runs, in :cases cases drawn from
-- :seed.  The baseline is s_lock, and the candidate differs from it in its lock,
-- its stalls, its queues or its batches.
SELECT setseed(1.0 / (1 + :seed)) \gset
SELECT value AS cpus FROM spinlock_environment() WHERE name = 'usable_cpus' \gset

CREATE FUNCTION any_of(choices anyarray) RETURNS anyelement LANGUAGE sql AS $$
    SELECT choices[1 + floor(random() * cardinality(choices))] $$;

CREATE FUNCTION draw_case(number int4, cpus int4, OUT workers int4, OUT lock text, OUT base jsonb, OUT change jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    sleep jsonb = jsonb_build_object('stall', 'sleep', 'stall_every', any_of('{1000,5000,40000}'::int4[]),
                                     'stall_us', any_of('{100,1000,10000}'::int4[]));
BEGIN
    workers = any_of(ARRAY[1, cpus, 2 * cpus, 4 * cpus]);
    lock = 's_lock';
    base = '{}';
    change = '{}';
    CASE number % 4
    WHEN 0, 1 THEN
        workers = any_of(CASE number % 4 WHEN 0 THEN ARRAY[2 * cpus, 4 * cpus] ELSE ARRAY[cpus, 2 * cpus] END);
        lock = any_of('{tas,backoff,futex,handoff,lwlock}'::text[]);
        base = CASE number % 4 WHEN 0 THEN base ELSE any_of(ARRAY[sleep, '{"stall": "yield"}', '{"stall": "fault"}']) END;
    WHEN 2 THEN
        change = sleep;
    ELSE
        base = '{"pattern": "pipelined", "hold_ns": 0, "think_ns": 0, "pin": "none"}';
        change = jsonb_build_object('queue_size', any_of('{1024,16384,262144,4194304}'::int4[]), 'batch',
            CASE WHEN current_setting('server_version_num')::int4 < 150000 THEN 1 ELSE any_of('{1,1,16,250}'::int4[]) END);
    END CASE;
END $$;

-- The two ways take turns, because a lock's standing can drift within a minute.
CREATE FUNCTION both_ways(workers int4, lock text, base jsonb, change jsonb, try int4,
                          OUT sliced float8, OUT separate float8, OUT warned bool, OUT slice_ms float8)
LANGUAGE plpgsql AS $$
DECLARE
    compared record;
    candidate bool;
BEGIN
    SELECT * INTO compared FROM spinlock_compare('s_lock', lock, ARRAY[workers],
        jsonb_populate_record(spinlock_workload(), base), jsonb_populate_record(spinlock_workload(), base || change));
    sliced = compared.candidate_ops / compared.baseline_ops;
    warned = 'short_run' = ANY (compared.warnings);
    slice_ms = compared.slice_ms;
    separate = 1;
    FOREACH candidate IN ARRAY ARRAY[try % 2 = 0, try % 2 = 1] LOOP
        separate = separate * CASE WHEN candidate
            THEN (spinlock_run(lock, workers, compared.candidate_workload, '1.5s')).ops_per_sec
            ELSE 1 / (spinlock_run('s_lock', workers, compared.workload, '1.5s')).ops_per_sec END;
    END LOOP;
END $$;

CREATE TABLE cases AS SELECT number, c.* FROM generate_series(1, :cases) number, draw_case(number, :cpus) c;

-- Each interval is at 95% by itself, so about one case in twenty disagrees by chance.
SELECT workers, lock, translate((base - '{hold_ns,think_ns,pin}'::text[])::text, '"{}', '') AS both_sides,
       translate(change::text, '"{}', '') AS candidate, round(slice_ms) AS slice_ms, short_runs,
       round(sliced_pct::numeric, 1) AS sliced_pct, round(separate_pct::numeric, 1) AS separate_pct,
       format('%s to %s', round(low_pct::numeric, 1), round(high_pct::numeric, 1)) AS sliced_against_separate_pct,
       0 BETWEEN low_pct AND high_pct AS agree
FROM cases,
     LATERAL (SELECT array_agg(sliced) AS sliced, array_agg(separate) AS separate, avg(slice_ms) AS slice_ms,
                     count(*) FILTER (WHERE warned) AS short_runs,
                     100 * exp(avg(ln(sliced))) - 100 AS sliced_pct, 100 * exp(avg(ln(separate))) - 100 AS separate_pct
              FROM generate_series(1, 4) try, both_ways(workers, lock, base, change, try)) tries,
     spinlock_verdict(separate, sliced)
ORDER BY number % 4, number;
