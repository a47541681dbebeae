-- pgbench -n -M prepared -f read_only_pipelined.sql, after pgbench -i
\set aid random(1, 100000 * :scale - 9000)
\startpipeline
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 0;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 1000;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 2000;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 3000;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 4000;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 5000;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 6000;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 7000;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 8000;
SELECT abalance FROM pgbench_accounts WHERE aid = :aid + 9000;
\endpipeline
