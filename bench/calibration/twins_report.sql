SELECT name AS workload, workers, count(*) AS tries,
       count(*) FILTER (WHERE verdict = 'same') AS same,
       count(*) FILTER (WHERE verdict = 'faster') AS faster,
       count(*) FILTER (WHERE verdict = 'slower') AS slower,
       round(100 * avg((verdict IN ('faster', 'slower'))::int4), 1) AS false_pct
FROM twins GROUP BY ROLLUP ((name, workers)) ORDER BY 1, 2;
