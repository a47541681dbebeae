-- Notices, of progress or of too few worker slots, depend on the machine.
SET client_min_messages = warning;

-- The two timing functions check their own counts, so returning is the proof.
CREATE FUNCTION error_of(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE query;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- Empty messages, messages larger than a queue, and queues of odd sizes.
SELECT queue, length, workers,
       test_spinlock_contention(queue, repeat('m', length), 50, workers) > 0 AS one_at_a_time,
       test_spinlock_contention_pipelined(queue, repeat('m', length), 50, workers) > 0 AS pipelined
FROM (VALUES (1024, 0, 1), (101, 333, 2), (16384, 270000, 3), (16384, 5, 5)) v(queue, length, workers);

SELECT test_spinlock_contention_pipelined(100, repeat('alone', 100), 100, 0) > 0 AS no_workers,
       test_spinlock_contention_pipelined(16384, 'x', 0, 2) >= 0 AS no_messages,
       test_spinlock_contention(16384, 'x', 0) >= 0 AS no_trips,
       test_spinlock_contention_pipelined(16384, 'x', 1000, 2, false, 'ttas') > 0 AS unverified;

\pset format unaligned
\pset tuples_only on
SELECT error_of('SELECT test_spinlock_contention' || arguments) FROM unnest(ARRAY[
    $$(-1, 'x')$$, $$(9223372036854775807, 'x')$$, $$(1024, 'x', -1)$$, $$(1024, 'x', 1, 0)$$,
    $$(1024, 'x', 1, 1025)$$, $$(NULL, 'x')$$, $$(1024, NULL)$$, $$(1024, 'x', 1, 1, NULL)$$,
    $$_pipelined(1024, 'x', 1, -1)$$, $$_pipelined(1024, 'x', 1, 1, NULL)$$]) arguments;

-- These limits depend on the word size.
SELECT regexp_replace(error_of('SELECT test_spinlock_contention' || arguments), '(least|most) \d+', '\1 N')
FROM unnest(ARRAY[$$(8, 'x')$$, $$(1073741824, 'x', 1, 1000)$$]) arguments;
