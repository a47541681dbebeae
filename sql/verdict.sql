CREATE FUNCTION shown(baseline float8[], candidate float8[], margin float8 = 1, confidence float8 = 0.95, comparisons int4 = 1)
RETURNS TABLE (change numeric, low numeric, high numeric, verdict text, pairs_needed int8) LANGUAGE sql AS $$
    SELECT round(change_pct::numeric, 6), round(low_pct::numeric, 6), round(high_pct::numeric, 6), verdict, pairs_needed
    FROM spinlock_verdict(baseline, candidate, margin, confidence, comparisons) $$;

-- The intervals are those of SciPy's ttest_rel(log(candidate), log(baseline)).
SELECT * FROM shown('{100,102,98,101,99}', '{105,108,102,107,103}');
SELECT * FROM shown('{100,102,98,101,99}', '{105,108,102,107,103}', confidence => 0.99);
SELECT * FROM shown('{100,102,98,101,99}', '{105,108,102,107,103}', comparisons => 5);
SELECT * FROM shown('{7.1e6,6.9e6,7.3e6,7.0e6}', '{6.5e6,6.6e6,6.6e6,6.4e6}');
SELECT * FROM shown('{1000,1001,999,1002,998,1000}', '{1003,1003,1003,1004,1001,1004}');
SELECT * FROM shown('{1000,1001,999,1002,998,1000}', '{1003,1003,1003,1004,1001,1004}', margin => 0.1);
SELECT * FROM shown('{10,20}', '{11,19}');

-- One pair has no interval; nor have a few pairs without spread.
SELECT * FROM shown('{100}', '{200}');
SELECT * FROM shown('{5,6,7}', '{5,6,7}');
SELECT * FROM shown('{100,100}', '{115,115}');
SELECT * FROM shown('{1,2,3,4,5,6}', '{2,4,6,8,10,12}');
SELECT verdict FROM spinlock_verdict('{1e-300,1e-300}', '{1e300,1e299}');

\pset format unaligned
\pset tuples_only on
SELECT error_of(format('SELECT spinlock_verdict(%s)', arguments)) FROM unnest(ARRAY[
    $$'{1,2}', '{1,2,3}'$$, $$'{}', '{}'$$, $$NULL, '{1}'$$, $$'{1,NULL}', '{1,2}'$$, $$'{1,2}', '{1,0}'$$,
    $$'{-1,2}', '{1,2}'$$, $$'{1,2}', '{NaN,2}'$$, $$'{1,Infinity}', '{1,2}'$$, $$'{{1},{2}}', '{1,2}'$$,
    $$'{1}', '{1}', 1, 1$$]) arguments;
