-- Notices, of progress or of too few worker slots, depend on the machine.
SET client_min_messages = warning;

CREATE TABLE compared AS
SELECT c.* FROM unnest('{tight,pipelined,ring}'::text[]) p,
     spinlock_compare('s_lock', 'TTAS', '{1,3}', spinlock_workload(p), duration => '60ms', rounds => 3, seed => 42) c;

-- A stored row stands alone: its verdict can be had again from its samples.
SELECT (workload).pattern, workers, baseline, candidate, seed, row_confidence,
       cardinality(baseline_samples) AS samples, workload = candidate_workload AS one_workload,
       (c.change_pct, c.low_pct, c.high_pct, c.verdict) = (v.change_pct, v.low_pct, v.high_pct, v.verdict) AS redone,
       abs(100 * (candidate_ops / baseline_ops - 1) - c.change_pct) < 1e-6 AS rates_agree,
       (c.verdict = 'undecided') = (duration_needed IS NOT NULL) AS says_how_long
FROM compared c, spinlock_verdict(baseline_samples, candidate_samples, margin_pct, row_confidence) v;

-- Each side's work goes to its own column; a thousandfold is beyond any noise.
SELECT baseline_ops > candidate_ops AS sides_in_order, (workload).hold_ns, (candidate_workload).hold_ns,
       (workload).loops_per_us = (candidate_workload).loops_per_us AS one_speed
FROM spinlock_compare('s_lock', 's_lock', '{1}', candidate_workload => spinlock_workload(hold_ns => 1000000),
                      duration => '100ms', rounds => 2);

-- The sides may differ in anything, and take turns at the same memory.
SELECT cardinality(candidate_samples) AS samples, baseline_wait_max_ns IS NULL AS only_one_timed,
       candidate_wait_max_ns >= candidate_wait_p999_ns AS waits_in_order
FROM spinlock_compare('mcs', 'lwlock', '{2}', spinlock_workload(locks => 7, cache_lines => 1),
                      spinlock_workload('pipelined', colocate => false, sample_waits => true), '100ms', rounds => 2);
SELECT cardinality(candidate_samples) AS samples, round(row_confidence::numeric, 6) AS row_confidence
FROM spinlock_compare('ticket', 'ticket', '{2}', spinlock_workload('ring', queue_size => 100, message => repeat('x', 999)),
                      spinlock_workload('pipelined'), '100ms', rounds => 4, comparisons => 10);

SELECT lock_kind, workers, low <= ops_per_sec AND ops_per_sec <= high AS in_interval,
       best = (SELECT max(s) FROM unnest(samples) s) AS best,
       abs(stddev / (SELECT stddev(s) FROM unnest(samples) s) - 1) < 1e-6 AS stddev,
       contended_pct IS NULL AS no_lock
FROM spinlock_sweep('{s_lock,ticket,atomic}', '{2,1}', duration => '6ms');

SELECT array_agg(workers) = ARRAY(SELECT workers FROM spinlock_worker_counts()) AS default_counts
FROM spinlock_sweep('{none}', duration => '2ms');

\pset format unaligned
\pset tuples_only on
SELECT error_of(format('SELECT spinlock_compare(''s_lock'', ''twin'', %s)', arguments)) FROM unnest(ARRAY[
    '''{}''', '''{1,NULL}''', '''{1,0}''', '''{{1},{2}}''', 'duration => ''3ms''', 'rounds => 1',
    'rounds => 10000', 'margin_pct => -1', 'margin_pct => ''NaN''', 'confidence => 95', 'confidence => NULL',
    '''{1,2}'', comparisons => 1',
    '''{1}'', spinlock_workload(loops_per_us => 500), spinlock_workload(loops_per_us => 501)',
    'candidate_workload => spinlock_workload(loops_per_us => 500)']) arguments;
SELECT error_of(format('SELECT spinlock_sweep(%s)', arguments)) FROM unnest(ARRAY[
    'NULL', '''{}''', '''{tas,NULL}''', '''{tas,tax}''', 'array_fill(''tas''::text, ''{65}'')']) arguments;

-- A stall that outlasts a slice is paid for, so 12,000 acquisitions take over 10 ms, where their
-- work takes 4 ms or less.  Noise can only add to that.
\pset format aligned
\pset tuples_only off
SELECT candidate_ops < 12000 / 0.010 AS paid_for
FROM spinlock_compare('s_lock', 's_lock', '{1}', spinlock_workload(),
                      spinlock_workload(stall => 'sleep', stall_every => 12000, stall_us => 10000), '600ms', rounds => 3);

-- With no time to see a stall, or to fill a queue, there is a figure but no verdict.
SELECT verdict, low_pct, 'short_run' = ANY (warnings) AS warned, cardinality(baseline_samples) AS samples,
       duration_needed > '1s' AS says_how_long
FROM (VALUES (spinlock_workload(think_ns => 350), spinlock_workload(stall => 'sleep', stall_every => 400000, stall_us => 10000)),
             (spinlock_workload('pipelined'), spinlock_workload('pipelined', queue_size => 64000000))) w(one, other),
     spinlock_compare('s_lock', 's_lock', '{1}', one, other, '40ms');

-- Rows that share their time have the columns of spinlock_compare, and some more.
SELECT workers, (c.low_pct, c.verdict) = (v.low_pct, v.verdict) AS redone, c.high_pct - c.low_pct <= 200 AS precise,
       period > '0s' AS has_period, candidate_cpu_ns_per_op > 0 AS has_costs
FROM spinlock_compare_until('none', 'none', '{1,1}', time_limit => '2min', precision_pct => 100) c,
     spinlock_verdict(baseline_samples, candidate_samples, margin_pct, row_confidence) v;

-- A comparison that is spread out waits between its rounds, and can be cancelled there.
SET statement_timeout = '1500ms';
SELECT verdict FROM spinlock_compare_until('none', 'none', '{1}', time_limit => '200ms', spread => '1h');
RESET statement_timeout;

\pset format unaligned
\pset tuples_only on
SELECT regexp_replace(error_of(format('SELECT spinlock_compare_until(''tas'', ''ttas'', ''{1}'', %s)', arguments)), '[\d.]+ s$', 'N s')
FROM unnest(ARRAY['time_limit => ''1ms''', 'time_limit => NULL', 'precision_pct => 0', 'spread => ''-1s''']) arguments;
SELECT error_of(format('SELECT spinlock_round(''{tas,ttas}'', ARRAY[spinlock_workload()], 1, %L, ''{0}'', 0, false, true)', slices))
FROM unnest(ARRAY['{0,0,1,0,0,1,0,1,0,0}', '{0,0,1,0,0}', '{0,0,1,0,0,1,0,1,1,0}', '{0,0,1,0,0,1}', '{2,0,1,0,0}', '{0,-1,1,0,0}']) slices;
