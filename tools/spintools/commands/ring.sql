-- The ring of test_shm_mq, with a spinlock, in about :seconds.  A pilot run at
-- each worker count sets the number of messages, as a ring's pace differs a
-- thousandfold by machine.
CREATE FUNCTION pg_temp.best_of_3(workers int4, run_ms float8, OUT messages int4, OUT best_ms float8, OUT worst_ms float8)
LANGUAGE plpgsql AS $$
DECLARE
    pilot_ms float8;
BEGIN
    messages = 250;
    LOOP
        pilot_ms = test_spinlock_contention_pipelined(16384, 'xyzzy', messages, workers);
        EXIT WHEN pilot_ms > run_ms / 8 OR messages > 10000000;
        messages = messages * 4;
    END LOOP;
    messages = greatest(least(messages * run_ms / pilot_ms, 10000000), 100);
    SELECT min(ms), max(ms) INTO best_ms, worst_ms
    FROM (SELECT test_spinlock_contention_pipelined(16384, 'xyzzy', messages, workers) FROM generate_series(1, 3)) runs(ms);
END $$;

\echo 'A ring of queues: test_spinlock_contention_pipelined(16384, \'xyzzy\', ...)'
\pset footer off
WITH counts AS MATERIALIZED (SELECT workers FROM spinlock_worker_counts())
SELECT workers, messages, round(best_ms) AS "best of 3 (ms)", round(worst_ms) AS "worst (ms)",
       round((best_ms * 1e4 / messages)::numeric, 2) AS "s per 10 million"
FROM counts, pg_temp.best_of_3(workers, 1000.0 * :seconds / 4 / (SELECT count(*) FROM counts));
