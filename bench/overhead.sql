\echo == the timed loop against the bare loop: 1 worker, no work
SELECT round(bare / 1e6) AS bare_mops, round(ours / 1e6) AS our_mops,
       round(1 + change_pct::numeric / 100, 3) AS ratio,
       round(1 + low_pct::numeric / 100, 3) AS low, round(1 + high_pct::numeric / 100, 3) AS high
FROM (SELECT avg(bare) AS bare, avg(ours) AS ours, array_agg(bare) AS b, array_agg(ours) AS o FROM loops) l,
     spinlock_verdict(b, o);

\echo == hold and think time: error in percent, median of 7, with no lock
SELECT asked AS asked_ns,
       round(percentile_cont(0.5) WITHIN GROUP (ORDER BY 100 * hold.ns_per_op / asked - 100)::numeric, 1) AS hold_error,
       round(percentile_cont(0.5) WITHIN GROUP (ORDER BY 100 * think.ns_per_op / asked - 100)::numeric, 1) AS think_error
FROM generate_series(1, 7) try, unnest('{200,1000,10000,1000000}'::int4[]) asked,
     spinlock_run('none', 1 + 0 * try, spinlock_workload(hold_ns => asked, think_ns => 0), '100ms') hold,
     spinlock_run('none', 1 + 0 * try, spinlock_workload(hold_ns => 0, think_ns => asked), '100ms') think
GROUP BY 1 ORDER BY 1;

CREATE FUNCTION cost(query text, OUT measured_ms numeric, OUT call_ms numeric, OUT leader_peak_kb int8)
LANGUAGE plpgsql AS $$
DECLARE
    began timestamptz = clock_timestamp();
BEGIN
    EXECUTE query INTO measured_ms;
    call_ms = round(1000 * extract(epoch FROM clock_timestamp() - began), 1);
    measured_ms = round(measured_ms, 1);
    leader_peak_kb = substring(pg_read_file('/proc/self/status', 0, 9999, true) FROM 'VmHWM:\s*(\d+)');
END $$;

\echo == what a call with 6 workers costs beyond its measured time, in ms
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY call_ms - measured_ms) AS median, max(call_ms - measured_ms) AS worst
FROM generate_series(1, 50) try,
     cost(format('SELECT test_spinlock_contention_pipelined(16384, ''xyzzy'', %s, 6)', 1000 + try));

\echo == start-up, wake-up and exit: ms for each worker, in a call that passes one message round
SELECT workers, round(percentile_disc(0.5) WITHIN GROUP (ORDER BY call_ms) / workers, 2) AS call,
       round(percentile_disc(0.5) WITHIN GROUP (ORDER BY measured_ms) / workers, 3) AS message
FROM generate_series(1, 5) try, unnest('{10,100,1000}'::int4[]) workers,
     cost(format('SELECT test_spinlock_contention(16384, ''xyzzy'', 1, %s)', workers + 0 * try))
GROUP BY 1 ORDER BY 1;

\echo == the same for a run of 10 ms with no lock, in which every worker must get a CPU
SELECT workers, round(percentile_disc(0.5) WITHIN GROUP (ORDER BY call_ms) / workers, 2) AS call
FROM generate_series(1, 3) try, unnest('{10,100,1000}'::int4[]) workers,
     cost(format('SELECT elapsed_ms FROM spinlock_run(''none'', %s, duration => ''10ms'')', workers + 0 * try))
GROUP BY 1 ORDER BY 1;

\echo == batch 250 against batch 1
SELECT current_setting('server_version_num')::int4 >= 150000 AS can_batch \gset
\if :can_batch
SELECT workers, round(1 + change_pct::numeric / 100, 2) AS ratio,
       round(1 + low_pct::numeric / 100, 2) AS low, round(1 + high_pct::numeric / 100, 2) AS high
FROM spinlock_compare('s_lock', 's_lock', '{1,2,4}', spinlock_workload('pipelined'),
                      spinlock_workload('pipelined', batch => 250));
\else
\echo PostgreSQL 14 cannot batch.
\endif

\echo == ten times the job
SELECT job, c.* FROM (VALUES
    ('8 workers, 1 s', $$SELECT elapsed_ms FROM spinlock_run(workers => 8)$$),
    ('8 workers, 10 s', $$SELECT elapsed_ms FROM spinlock_run(workers => 8, duration => '10s')$$),
    ('80 workers, 1 s', $$SELECT elapsed_ms FROM spinlock_run(workers => 80)$$),
    ('1M messages', $$SELECT test_spinlock_contention_pipelined(16384, 'xyzzy', 1000000, 2)$$),
    ('10M messages', $$SELECT test_spinlock_contention_pipelined(16384, 'xyzzy', 10000000, 2)$$),
    ('1M messages, 20 workers', $$SELECT test_spinlock_contention_pipelined(16384, 'xyzzy', 1000000, 20)$$),
    ('1M messages, 10x the size', $$SELECT test_spinlock_contention_pipelined(16384, repeat('xyzzy', 10), 1000000, 2)$$)
    ) jobs(job, query), cost(query) c;
