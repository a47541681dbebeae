SET client_min_messages = warning;
SELECT :seed AS link_order, workers, round(change_pct::numeric, 2) AS change_pct,
       round(low_pct::numeric, 2) AS low_pct, round(high_pct::numeric, 2) AS high_pct, verdict
FROM spinlock_compare('s_lock', 'twin', '{1,2}');
