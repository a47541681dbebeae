-- The ring of the thread "Add spin_delay() implementation for Arm in s_lock.h",
-- once per transaction.  Each client needs its own workers.
--   pgbench -n -f pgbench/pipelined.sql -D queue_size=16384 -D messages=100000 -D workers=2 -t 10
SELECT test_spinlock_contention_pipelined(:queue_size, 'xyzzy', :messages, :workers);
