-- The recipe of the thread "use a non-locking initial test in TAS_SPIN on
-- AArch64": one short query, whose pg_stat_statements entry has one
-- spinlock that every client takes after planning and again after executing.
-- The server needs shared_preload_libraries = pg_stat_statements and
-- pg_stat_statements.track_planning = on, and the database "pgbench -i".
--   pgbench -n -f pgbench/track_planning.sql -s SCALE -c 256 -j 8 -T 10
\set account random(1, 100000 * :scale)
SELECT abalance FROM pgbench_accounts WHERE aid = :account;
