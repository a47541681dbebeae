-- The table "surveys" has the result file of each survey.
CREATE VIEW survey_rows AS
SELECT number, section->>'title' AS question, r.*, (r.high_pct - r.low_pct) / 2 AS half_pct,
       avg(r.change_pct) OVER (PARTITION BY section->>'title', r.workers) AS mean_pct
FROM surveys, jsonb_array_elements(result->'sections') section,
     jsonb_to_recordset(section->'rows') r(workers int4, change_pct float8, low_pct float8, high_pct float8, verdict text);

SELECT workers, count(*) AS rows, (percentile_cont(0.5) WITHIN GROUP (ORDER BY half_pct))::numeric(9, 2) AS median_half_pct,
       max(half_pct)::numeric(9, 2) AS widest_half_pct, count(*) FILTER (WHERE verdict = 'undecided') AS undecided,
       count(*) FILTER (WHERE mean_pct NOT BETWEEN low_pct AND high_pct) AS miss_the_mean
FROM survey_rows GROUP BY 1 ORDER BY 1;

SELECT question, workers, mean_pct::numeric(9, 1), min(change_pct)::numeric(9, 1) AS least_pct,
       max(change_pct)::numeric(9, 1) AS most_pct, string_agg(left(verdict, 2), ' ' ORDER BY verdict) AS verdicts
FROM survey_rows GROUP BY question, workers, mean_pct ORDER BY 1, 2;
