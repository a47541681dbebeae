-- Notices, of progress or of too few worker slots, depend on the machine.
SET client_min_messages = warning;

-- Every available kind in every pattern.  A run fails if it loses an update or
-- a reader sees a half-done write, so no row may be missing.
CREATE VIEW sound_kinds AS SELECT * FROM spinlock_kinds() WHERE available AND lock_kind <> 'broken';

SELECT count(*) FILTER (WHERE r.acquisitions > 0 AND r.lock_kind = k.lock_kind)
       = 9 * (SELECT count(*) FROM sound_kinds) AS all_ran, count(*) > 150 AS many
FROM sound_kinds k, unnest('{tight,pipelined,ring}'::text[]) pattern, unnest('{1,2,5}'::int4[]) n,
     spinlock_run(k.lock_kind, n, spinlock_workload(pattern, hold_ns => 200), '10ms') r;

SELECT bool_and(r.acquisitions > 0) AS with_every_option
FROM sound_kinds k,
     spinlock_run(k.lock_kind, 3, spinlock_workload(
         hold_ns => 300, think_jitter_pct => 50, cache_lines => 2, colocate => false, locks => 2, shared_pct => 60,
         spins_per_delay => 10, stall => 'yield', stall_every => 50, sample_waits => true), '20ms') r;

-- Every available delay with every kind that takes one; no other delay runs.
SELECT bool_and(r.lock_kind = k.lock_kind || '/' || delay) AS delays_ran
FROM (SELECT lock_kind, delay FROM sound_kinds, spinlock_delays() d WHERE takes_delay AND d.available OFFSET 0) k,
     spinlock_run(k.lock_kind || '/' || delay, 2, spinlock_workload(hold_ns => 1000, think_ns => 0), '5ms') r;

SELECT bool_and(available = coalesce(cost_ns > 0, false)) AS costs_known,
       bool_and(available OR error_of(format('SELECT spinlock_run(''ttas/%s'')', delay))
                             = format('0A000 spin delay "%s" is not available on this CPU', delay)) AS others_refused,
       count(*) FILTER (WHERE available AND delay IN ('none', 'default')) AS everywhere
FROM spinlock_delays();

SELECT lock_kind FROM spinlock_run(E'\t TTAS / None \n', 1, duration => '1ms');

-- The numbers of a wait loop come back in one order, and every kind that takes them runs.
SELECT lock_kind FROM spinlock_run(' TTAS/none : Max_Pauses = 008 :min_sleep_us=5', 1, duration => '1ms');
SELECT bool_and(r.acquisitions > 0) AS tuned
FROM sound_kinds k, spinlock_run(k.lock_kind || ':min_spins=1:max_spins=2', 3, spinlock_workload(hold_ns => 1000), '5ms') r
WHERE takes_delay;

-- Nearly all the time is between the read and the write, so even one CPU loses some.
\pset format unaligned
\pset tuples_only on
SELECT error_of($$SELECT spinlock_run('broken', 3, spinlock_workload(hold_ns => 100000, think_ns => 0), '200ms')$$);
SELECT error_of($$SELECT spinlock_compare('s_lock', 'broken', '{3}', spinlock_workload(hold_ns => 100000, think_ns => 0))$$);

SELECT error_of(format('SELECT spinlock_run(%L)', name))
FROM unnest(ARRAY['', 'spin lock', 'ttas/', '/none', 'ttas/none/none', 's_lock/none', 'twin/none', 'lwlock/none', 'relay',
    'ttas:', 'ttas:nap=1', 'ttas:yields', 'ttas:yields=-1', 'ttas:yields=1,2', 'ttas:yields=1:yields=1', 'ttas:max_pauses=0',
    'ttas:min_sleep_us=99999999999999999999', 'ttas:max_sleep_us=999', 'ttas:min_spins=1001', 's_lock:min_spins=1', 'mcs:yields=1']) name;
