-- The locks outlive this database, so start each from nothing.
SELECT count(spinlock_taken(lock_kind, reset => true)) > 10 AS cleared FROM sound_kinds WHERE for_clients;

SELECT sum(spinlock_take(lock_kind, 3000)) AS sleeps_alone FROM sound_kinds WHERE for_clients;
SELECT DISTINCT spinlock_taken(lock_kind) AS taken FROM sound_kinds WHERE for_clients;

-- Readers do not count; a delay names the same lock; both counters do count.
SELECT spinlock_take('lwlock', 10, spinlock_workload(shared_pct => 100)), spinlock_taken('lwlock');
SELECT spinlock_take('ttas/none', 7, spinlock_workload(colocate => false, cache_lines => 4, stall => 'fault', stall_every => 2)),
       spinlock_take('ttas', 0), spinlock_taken('ttas', reset => true), spinlock_taken('ttas');

SELECT lock_kind AS refused FROM spinlock_kinds() WHERE NOT for_clients AND lock_kind <> 'custom';

\pset format unaligned
\pset tuples_only on
SELECT error_of(format('SELECT spinlock_take(%s)', arguments)) FROM unnest(ARRAY[
    '''mcs''', 'iterations => -1', 'iterations => NULL']) arguments;
SELECT error_of(format('SELECT spinlock_take(workload => spinlock_workload(%s))', field)) FROM unnest(ARRAY[
    '''ring''', 'locks => 2', 'sample_waits => true', 'pin => ''0''', 'cache_lines => 5', 'hold_ns => 1000001',
    'stall_us => 1001']) field;
