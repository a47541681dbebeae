-- For pgbench: select-only, with as much further work as the server's setting says.
\set account random(1, 100000 * :scale)
SELECT abalance, (SELECT count(*) FROM generate_series(1, current_setting('planted.rows')::int4))
FROM pgbench_accounts WHERE aid = :account;
